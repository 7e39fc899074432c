#include "engine/search/leaps.h"

namespace tw {

Leaps::Leaps(Point leader, const std::vector<Point>& neighbours, const GaussianProcess& process,
             const Encoding& encoding)
    : leader_(std::move(leader)), moves_(leader_.size()) {
    GaussianProcess::Rows rows = encoding.rowsOf(neighbours);
    rows.push_back(encoding.rowOf(leader_));
    const GaussianProcess::Forecast forecast(process, rows);
    for (std::size_t row = 0; row < neighbours.size(); ++row) {
        const float gain = forecast.means()[row] - forecast.means().back();
        usualEffect_ += std::abs(gain) / static_cast<double>(neighbours.size());
        for (std::size_t knob = 0; knob < leader_.size(); ++knob) {
            if (neighbours[row][knob] != leader_[knob] && gain > moves_[knob].gain) {
                moves_[knob] = {neighbours[row][knob], gain};
            }
        }
    }
}

Point Leaps::drawn(Random& random) const {
    const double share = random.fraction();
    const double doubt = usualEffect_ * random.fraction();
    Point point = leader_;
    for (std::size_t knob = 0; knob < point.size(); ++knob) {
        if (moves_[knob].gain > doubt * (2 * random.fraction() - 1) && random.chance(share)) {
            point[knob] = moves_[knob].position;
        }
    }
    return point;
}

} // namespace tw
