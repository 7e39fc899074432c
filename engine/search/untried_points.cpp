#include "engine/search/untried_points.h"

#include "engine/search/constraint_search.h"

#include <algorithm>

namespace tw {

UntriedPoints::UntriedPoints(const Space& space, std::vector<Point> validPoints, Random& random)
    : space_(space), random_(random), anchors_(space.suggestions) {
    for (std::size_t knob = 0; knob < space.knobs.size(); ++knob) {
        if (space.knobs[knob].values.size() > 1) {
            freeKnobs_.push_back(knob);
        }
    }
    if (space.baseline.size() == space.knobs.size()) {
        anchors_.push_back(space.baseline);
    }
    if (!validPoints.empty()) {
        listed_ = std::move(validPoints);
    }
}

void UntriedPoints::take(const Point& point) {
    if (taken_.insert(point).second) {
        anchors_.push_back(point);
    }
}

std::optional<Point> UntriedPoints::sample() {
    return drawn(8);
}

std::optional<Point> UntriedPoints::find() {
    constexpr int quickAttempts = 1000;
    constexpr int longAttempts = 50000;
    std::optional<Point> point = drawn(quickAttempts);
    if (point || listed_) {
        return point;
    }
    if (space_.cartesianSize() > longAttempts) {
        point = searched();
        if (!point) {
            point = drawn(longAttempts);
        }
        if (point) {
            return point;
        }
    }
    list();
    return drawn(1);
}

std::optional<Point> UntriedPoints::mutated(const Point& point, int changes) {
    constexpr int attempts = 12;
    for (int attempt = 0; attempt < attempts && !freeKnobs_.empty(); ++attempt) {
        Point moved = point;
        // Where constraints tie knobs together, only a wider move is valid.
        for (int change = 0; change < changes + attempt / 4; ++change) {
            const std::size_t knob = random_.among(freeKnobs_);
            const std::size_t size = space_.knobs[knob].values.size();
            moved[knob] = space_.knobs[knob].isRange
                              ? stepFrom(moved[knob], size)
                              : static_cast<int>((moved[knob] + 1 + random_.below(size - 1)) % size);
        }
        if (std::optional<Point> valid = space_.repaired(std::move(moved)); valid && *valid != point) {
            return valid;
        }
    }
    return std::nullopt;
}

Point UntriedPoints::crossed(Point first, const Point& second) {
    for (std::size_t knob = 0; knob < first.size(); ++knob) {
        if (space_.knobs[knob].isRange) {
            const auto gap = static_cast<std::size_t>(std::abs(first[knob] - second[knob]));
            first[knob] = std::min(first[knob], second[knob]) + static_cast<int>(random_.below(gap + 1));
        } else if (random_.chance(0.5)) {
            first[knob] = second[knob];
        }
    }
    return first;
}

/// As often by about a hundredth of the range as by about a tenth, or half.
int UntriedPoints::stepFrom(int position, std::size_t size) {
    const std::size_t reach = std::max<std::size_t>(size >> (1 + random_.below(6)), 1);
    const int step = static_cast<int>(1 + random_.below(reach)) * (random_.chance(0.5) ? 1 : -1);
    const int last = static_cast<int>(size) - 1;
    const int reached = std::clamp(position + step, 0, last);
    return reached != position ? reached : std::clamp(position - step, 0, last);
}

std::vector<Point> UntriedPoints::neighbours(const Point& point) {
    std::vector<Point> found;
    for (const std::size_t knob : freeKnobs_) {
        Point moved = point;
        const std::size_t size = space_.knobs[knob].values.size();
        const bool isRange = space_.knobs[knob].isRange;
        const std::size_t mostValues = isRange ? 10 : 64;
        for (std::size_t index = 0; index < std::min(size, mostValues); ++index) {
            moved[knob] = size <= mostValues ? static_cast<int>(index)
                          : isRange          ? stepFrom(point[knob], size)
                                             : static_cast<int>(random_.below(size));
            if (std::optional<Point> valid = ifUntried(space_.repaired(moved))) {
                found.push_back(std::move(*valid));
            }
        }
    }
    return found;
}

std::optional<Point> UntriedPoints::ifUntried(std::optional<Point> point) const {
    if (point && isTaken(*point)) {
        point.reset();
    }
    return point;
}

std::optional<Point> UntriedPoints::drawn(int attempts) {
    while (listed_ && !listed_->empty()) {
        Point& point = (*listed_)[random_.below(listed_->size())];
        if (!isTaken(point)) {
            return point;
        }
        point.swap(listed_->back());
        listed_->pop_back();
    }
    for (int attempt = 0; attempt < attempts && !listed_; ++attempt) {
        if (std::optional<Point> point = ifUntried(space_.repaired(randomPoint(space_, random_)))) {
            return point;
        }
    }
    return std::nullopt;
}

std::optional<Point> UntriedPoints::searched() {
    constexpr int repairs = 60;
    constexpr int mutationsPerRepair = 30;
    for (int repair = 0; repair < repairs; ++repair) {
        if (std::optional<Point> point = ifUntried(satisfied(space_, randomPoint(space_, random_), random_))) {
            return point;
        }
        for (int mutation = 0; mutation < mutationsPerRepair && !anchors_.empty(); ++mutation) {
            if (std::optional<Point> point = ifUntried(mutated(random_.among(anchors_)))) {
                return point;
            }
        }
    }
    for (const Point& anchor : anchors_) {
        if (std::optional<Point> point = ifUntried(space_.repaired(anchor))) {
            return point;
        }
        if (const std::vector<Point> adjacent = neighbours(anchor); !adjacent.empty()) {
            return random_.among(adjacent);
        }
    }
    return std::nullopt;
}

void UntriedPoints::list() {
    listed_.emplace();
    if (space_.cartesianSize() > scanLimit) {
        return;
    }
    Point point(space_.knobs.size());
    do {
        if (space_.isValid(point) && !isTaken(point)) {
            listed_->push_back(point);
        }
    } while (stepForward(space_, point));
}

} // namespace tw
