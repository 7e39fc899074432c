#pragma once

#include "engine/workers/bench.h"

#include <map>
#include <string>
#include <utility>

namespace tw {

/// A run's time, without its pauses, and where that time went.
class RunClock {
public:
    /// `startedAt` is on the bench's clock.
    RunClock(Bench& bench, double startedAt) : bench_(bench), startedAt_(startedAt) {}

    /// Counts the seconds of the runs whose budget this one carries on.
    void carryOn(double spentSeconds) { spentSeconds_ = spentSeconds; }
    /// Of the budget.
    double elapsed() const { return spentSeconds_ + ownSeconds(); }
    double ownSeconds() const { return (pausedAt_ ? *pausedAt_ : bench_.now()) - startedAt_; }

    void pause() { pausedAt_ = bench_.now(); }
    void resume() { startedAt_ += bench_.now() - std::exchange(pausedAt_, std::nullopt).value(); }
    bool isPaused() const { return pausedAt_.has_value(); }

    /// Time from now on is put down to this stage. Returns ownSeconds(), which the profile now adds up to.
    double enter(std::string stage) {
        const double now = ownSeconds();
        profile[std::exchange(stage_, std::move(stage))] += now - std::exchange(stageStartedAt_, now);
        return now;
    }

    /// Seconds by stage.
    std::map<std::string, double> profile;

private:
    Bench& bench_;
    double startedAt_;
    double spentSeconds_ = 0;
    std::optional<double> pausedAt_;
    std::string stage_ = "start";
    double stageStartedAt_ = 0;
};

} // namespace tw
