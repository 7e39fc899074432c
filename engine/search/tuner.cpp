#include "engine/search/tuner.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/search/basic_tuner.h"
#include "engine/search/constraint_search.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

class RandomTuner final : public BasicTuner {
public:
    using BasicTuner::BasicTuner;

private:
    std::optional<Point> pick() override { return std::nullopt; }
};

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

template <typename Strategy>
std::unique_ptr<Tuner> make(Space space, TunerOptions options) {
    return std::make_unique<Strategy>(std::move(space), std::move(options));
}

struct NamedTuner {
    std::string_view name;
    std::unique_ptr<Tuner> (*make)(Space, TunerOptions);
};

constexpr std::array<NamedTuner, 5> tuners{{
    {"auto", makeAutoTuner},
    {"xgb", makeXgbTuner},
    {"ga", makeGeneticTuner},
    {"random", make<RandomTuner>},
    {"grid", make<GridTuner>},
}};

} // namespace

std::vector<std::string> tunerNames() {
    std::vector<std::string> names;
    names.reserve(tuners.size());
    for (const NamedTuner& tuner : tuners) {
        names.emplace_back(tuner.name);
    }
    return names;
}

std::unique_ptr<Tuner> makeTuner(std::string_view name, Space space, TunerOptions options) {
    for (const Knob& knob : space.knobs) {
        if (knob.values.empty()) {
            throw InputError("empty_space", concat("The knob '", knob.name, "' has no values; give it at least one."));
        }
    }
    for (const NamedTuner& tuner : tuners) {
        if (tuner.name == name) {
            return tuner.make(std::move(space), std::move(options));
        }
    }
    throw InputError("unknown_tuner",
                     concat("'", name, "' is not a tuner; use one of ", join(tunerNames(), ", "), "."));
}

} // namespace tw
