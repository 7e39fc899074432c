#pragma once

#include "engine/tuning/attempt.h"
#include "engine/tuning/run_context.h"

namespace tw {

/// Turns finished attempts into the study's trials, and tells the front end of them.
class TrialRecorder {
public:
    explicit TrialRecorder(RunContext& context) : context_(context) {}

    /// Gives an attempt that succeeded its candidate.
    void record(Attempt& attempt);

    /// The latest of this run, to explain one in which nothing succeeded.
    const std::optional<Outcome>& lastFailure() const { return lastFailure_; }

private:
    void takeMeasurement(TrialRecord& record, Attempt& attempt);
    void announce(TaskSearch& task, const TrialRecord& record);

    RunContext& context_;
    std::int64_t contendedTrials_ = 0;
    std::optional<Outcome> lastFailure_;
};

} // namespace tw
