#include "engine/search/basic_tuner.h"
#include "engine/search/constraint_search.h"

#include <algorithm>

namespace tw {
namespace {

/// Counts through the points, the first knob fastest.
class GridTuner final : public BasicTuner {
public:
    GridTuner(Space space, TunerOptions options)
        : BasicTuner(std::move(space), std::move(options)), cursor_(space_.knobs.size()) {
        // Last first, to be taken from the back.
        std::sort(options_.validPoints.begin(), options_.validPoints.end(), [](const Point& a, const Point& b) {
            return std::lexicographical_compare(b.rbegin(), b.rend(), a.rbegin(), a.rend());
        });
    }

private:
    std::optional<Point> pick() override { return options_.validPoints.empty() ? nextCounted() : nextListed(); }

    std::optional<Point> nextListed() {
        std::vector<Point>& listed = options_.validPoints;
        while (listed.size() > 1 && untried_.isTaken(listed.back())) {
            listed.pop_back();
        }
        return untried_.isTaken(listed.back()) ? std::nullopt : std::optional(listed.back());
    }

    std::optional<Point> nextCounted() {
        constexpr int longestGap = 20000;
        const bool scannable = space_.cartesianSize() <= scanLimit;
        for (int gap = 0; !finished_ && (scannable || gap < longestGap); ++gap) {
            // In a huge space, a point stands for its normal form, or most of the count would be gaps.
            std::optional<Point> point = space_.repaired(cursor_);
            const bool usable = point && (!scannable || *point == cursor_) && !untried_.isTaken(*point);
            finished_ = !stepForward(space_, cursor_) && scannable;
            if (usable) {
                return point;
            }
        }
        // A gap in a huge space may take years to cross: count on from some valid point.
        std::optional<Point> point = untried_.find();
        cursor_ = point.value_or(cursor_);
        return point;
    }

    Point cursor_;
    bool finished_ = false;
};

} // namespace

std::unique_ptr<Tuner> makeGridTuner(Space space, TunerOptions options) {
    return std::make_unique<GridTuner>(std::move(space), std::move(options));
}

} // namespace tw
