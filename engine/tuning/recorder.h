#pragma once

#include "engine/tuning/attempt.h"
#include "engine/tuning/run_clock.h"

namespace tw {

/// What a run has made itself.
struct Tally {
    std::int64_t trials = 0;
    std::int64_t failures = 0;
    std::int64_t retries = 0;
    /// Those that took the result of a trial with the same code.
    std::int64_t untimed = 0;
    /// The latest trial's task, time and log.
    const TaskRun* lastTask = nullptr;
    std::optional<double> lastSeconds;
    std::string lastLog;
    /// To explain a run in which nothing succeeded.
    std::optional<Outcome> lastFailure;
};

/// Turns finished attempts into the study's trials.
class Recorder {
public:
    Recorder(StudyWriter& study, const Run& run, RunClock& clock, Notices& notices)
        : study_(study), run_(run), clock_(clock), notices_(notices) {}

    /// Gives an attempt that succeeded its candidate, and may find its task hopeless, or no longer so.
    void record(Attempt& attempt);
    const Tally& tally() const { return tally_; }

private:
    void takeTwin(Attempt& attempt) const;
    void takeMeasurement(TrialRecord& record, Attempt& attempt);
    void count(TaskRun& task, const TrialRecord& record);

    StudyWriter& study_;
    const Run& run_;
    RunClock& clock_;
    Notices& notices_;
    Tally tally_;
    std::int64_t contendedTrials_ = 0;
};

} // namespace tw
