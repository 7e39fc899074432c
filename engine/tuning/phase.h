#pragma once

#include "engine/tuning/task_run.h"

namespace tw {

/// A run's search, or the verification that follows it. Neither ever waits.
class RunPhase {
public:
    virtual ~RunPhase() = default;

    /// Takes in the jobs that have ended, and starts what can start. For a pause it only finishes what is in hand.
    virtual void advance(bool pausing) = 0;
    /// Whether nothing is in hand, so that whoever exports now gets the winner.
    virtual bool isAtRest() const = 0;
    virtual bool isOver() const = 0;

    /// The elapsed time at which its jobs are abandoned. giveUp() follows, and ends it.
    virtual std::optional<double> deadline() const = 0;
    virtual void giveUp() = 0;

    /// What it is waiting for, as a stage of the run's profile.
    virtual const char* stage() const = 0;
    /// Until the end of the run.
    virtual std::optional<double> secondsLeft() const = 0;
    /// Null before the first.
    virtual const TaskRun* taskInHand() const = 0;
};

} // namespace tw
