#pragma once

#include "engine/tuning/task_run.h"
#include "engine/tuning/twins.h"

namespace tw {

/// A config on its way to becoming a trial.
struct Attempt {
    /// A revisit is of a config that an earlier version of the sources tried.
    enum class Origin { Baseline, Tuner, Retry, Revisit, Hand };

    TaskRun* task = nullptr;
    Config config;
    Origin origin = Origin::Tuner;
    /// A retry may be of the baseline too.
    bool baseline = false;
    std::optional<std::int64_t> retryOf;

    std::filesystem::path module;
    std::optional<BuildReply> built;
    /// A failure of this build may be no fault of the config.
    bool builtOnFullDisk = false;
    /// Set once it is sent to a device.
    std::optional<double> runTimeoutSeconds;
    std::optional<MeasureReply> measured;
    /// Set if that is the reply to another trial.
    std::optional<Twins::Twin> twin;
    /// How slow that device is beside the home device.
    double pace = 1;
    /// Its share of the run's time.
    double costSeconds = 0;
    /// Once it is recorded, if it succeeded.
    std::optional<Candidate> candidate;
    /// In place of that, the time of the trial with the same code that competes for it.
    std::optional<double> echoedSeconds;

    std::optional<double> steadySeconds() const {
        return candidate ? std::optional(candidate->steadySeconds) : echoedSeconds;
    }
};

} // namespace tw
