#include "engine/search/replay.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/search/encoding.h"
#include "engine/search/tuner.h"
#include "engine/search/untried_points.h"

#include <algorithm>
#include <map>
#include <set>

namespace tw {
namespace {

/// Values are sorted, so that the order of a file's records tells the tuner nothing.
std::vector<Knob> knobsOf(const std::vector<Trial>& trials) {
    std::map<std::string, std::set<KnobValue>> seen;
    for (const Trial& trial : trials) {
        for (const auto& [name, value] : trial.config) {
            seen[name].insert(value);
        }
    }
    std::vector<Knob> knobs;
    for (const auto& [name, firstValue] : trials.front().config) {
        std::vector<KnobValue> values(seen[name].begin(), seen[name].end());
        std::sort(values.begin(), values.end(), [](const KnobValue& a, const KnobValue& b) {
            return std::pair(numbersIn(a), a) < std::pair(numbersIn(b), b);
        });
        knobs.push_back({name, std::move(values)});
    }
    return knobs;
}

} // namespace

Replay::Replay(std::vector<Trial> measured) {
    if (measured.empty()) {
        throw InputError("empty_space", "There are no trials to replay; give a file with at least one.");
    }
    space_.knobs = knobsOf(measured);
    std::map<Point, std::size_t> firstTrials;
    for (std::size_t index = 0; index < measured.size(); ++index) {
        const std::optional<Point> point = space_.pointOf(measured[index].config);
        if (!point) {
            throw InputError("mixed_knobs",
                             concat("The configs '", textOf(measured.front().config), "' and '",
                                    textOf(measured[index].config),
                                    "' have different knobs; replay the records of one space at a time."));
        }
        firstTrials.try_emplace(*point, index);
    }
    for (const auto& [point, index] : firstTrials) {
        points_.push_back(point);
        trials_.push_back(std::move(measured[index]));
    }
}

std::vector<Trial> Replay::run(std::string_view tuner, std::int64_t trials, std::uint64_t seed, int batch) const {
    Space space = space_;
    space.baseline = points_.front();
    space.constraints.push_back({"the config was measured", [valid = PointSet(points_.begin(), points_.end())](
                                                                const Point& point) { return valid.contains(point); }});
    const std::unique_ptr<Tuner> search = makeTuner(tuner, std::move(space), {.seed = seed, .validPoints = points_});

    std::vector<Trial> tried;
    while (std::ssize(tried) < trials) {
        const auto wanted = static_cast<int>(std::min<std::int64_t>(std::max(batch, 1), trials - std::ssize(tried)));
        const std::vector<Point> proposals = search->propose(wanted);
        if (proposals.empty()) {
            break;
        }
        for (const Point& point : proposals) {
            Trial trial = trials_[std::lower_bound(points_.begin(), points_.end(), point) - points_.begin()];
            trial.id = std::ssize(tried) + 1;
            trial.baseline = false;
            search->observe(point, trial.seconds);
            tried.push_back(std::move(trial));
        }
    }
    return tried;
}

std::optional<double> Replay::optimum() const {
    std::optional<double> least;
    for (const Trial& trial : trials_) {
        if (trial.seconds && (!least || *trial.seconds < *least)) {
            least = trial.seconds;
        }
    }
    return least;
}

} // namespace tw
