#include "engine/tuning/proposer.h"

#include "engine/tuning/steering/space_edits.h"

#include <algorithm>
#include <utility>

namespace tw {

Space& Proposer::space() {
    if (!space_) {
        space_ = tunable_.space();
    }
    return *space_;
}

bool Proposer::allows(const Config& config) {
    const Space& whole = edited_ ? *edited_ : space();
    const std::optional<Point> point = whole.pointOf(config);
    return point && whole.isValid(*point);
}

void Proposer::steer(const Config& pins, const SpaceEdits& edits, const Config& best) {
    std::optional<Space> edited = edits == SpaceEdits() ? std::nullopt : std::optional(editedSpace(tunable_, edits));
    tuner_ = makeTuner(tunerName_, pinnedSpace(edited ? *edited : space(), pins, best), options_);
    if (edits.added != edits_.added) {
        space_ = tunable_.widenedSpace(edits.added);
    }
    pins_ = pins;
    edits_ = edits;
    edited_ = std::move(edited);
    for (const Point& point : std::exchange(givenBack_, {})) {
        outstanding_.erase(point);
    }
    tuner_->reserve(space().baseline);
    for (const auto& [point, seconds] : observed_) {
        tuner_->observe(point, seconds);
    }
    for (const auto& [config, seconds] : std::exchange(unobserved_, {})) {
        observe(config, seconds);
    }
    for (const Point& point : outstanding_) {
        tuner_->reserve(point);
    }
}

void Proposer::wake() {
    if (!tuner_) {
        steer({}, {}, {});
    }
}

std::vector<Config> Proposer::propose(int count) {
    wake();
    const auto again = std::min<std::ptrdiff_t>(count, std::ssize(givenBack_));
    std::vector<Point> points(givenBack_.begin(), givenBack_.begin() + again);
    givenBack_.erase(givenBack_.begin(), givenBack_.begin() + again);
    if (again < count) {
        std::ranges::move(tuner_->propose(count - static_cast<int>(again)), std::back_inserter(points));
    }
    std::vector<Config> configs;
    for (const Point& point : points) {
        outstanding_.insert(point);
        configs.push_back(space().configAt(point));
    }
    return configs;
}

void Proposer::giveBack(const Config& config) {
    const auto point = space().pointOf(config);
    if (!point || !outstanding_.contains(*point)) {
        return;
    }
    if (searches(config)) {
        givenBack_.push_back(*point);
    } else {
        outstanding_.erase(*point); // The tuner that comes with other steering may propose it again.
    }
}

void Proposer::reserve(const Config& config) {
    if (const auto point = space().pointOf(config)) {
        outstanding_.insert(*point);
        std::erase(givenBack_, *point);
        if (tuner_) {
            tuner_->reserve(*point);
        }
    }
}

void Proposer::observe(const Config& config, std::optional<double> seconds) {
    if (!tuner_) {
        unobserved_.emplace_back(config, seconds);
    } else if (const auto point = space().pointOf(config)) {
        observed_.emplace_back(*point, seconds);
        outstanding_.erase(*point);
        tuner_->observe(*point, seconds);
    }
}

void Proposer::suggest(const Config& config) {
    const auto point = space().pointOf(config);
    if (point && space().isValid(*point) && *point != space().baseline) {
        std::vector<Point>& suggestions = space().suggestions;
        std::erase(suggestions, *point);
        suggestions.insert(suggestions.begin(), *point);
    }
}

} // namespace tw
