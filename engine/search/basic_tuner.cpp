#include "engine/search/basic_tuner.h"

#include "engine/search/constraint_search.h"
#include "engine/search/speed.h"

namespace tw {

BasicTuner::BasicTuner(Space space, TunerOptions options)
    : space_(std::move(space)), options_(std::move(options)), random_(options_.seed),
      untried_(space_, options_.validPoints, random_) {
    const bool validBaseline = space_.baseline.size() == space_.knobs.size() && space_.isValid(space_.baseline);
    if (!validBaseline && !untried_.find()) {
        throwEmptySpace(space_);
    }
}

std::vector<Point> BasicTuner::propose(int count) {
    std::vector<Point> batch;
    beginBatch(count);
    while (std::ssize(batch) < count) {
        std::optional<Point> point = pick();
        if (!point) {
            point = untried_.find();
        }
        if (!point) {
            break;
        }
        reserve(*point);
        batch.push_back(std::move(*point));
    }
    return batch;
}

void BasicTuner::observe(const Point& point, std::optional<double> seconds) {
    untried_.take(point);
    std::erase(outstanding_, point);
    const auto [entry, isNew] = positionInHistory_.try_emplace(point, history_.size());
    if (isNew) {
        history_.points.push_back(point);
        history_.speeds.emplace_back();
    }
    history_.speeds[entry->second] = speedOf(seconds);
    if (options_.transfer && space_.features) {
        options_.transfer->add(options_.task, space_.features(point), seconds);
    }
}

void BasicTuner::reserve(const Point& point) {
    if (!untried_.isTaken(point)) {
        untried_.take(point);
        outstanding_.push_back(point);
    }
}

} // namespace tw
