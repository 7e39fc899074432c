#pragma once

#include "engine/study/study.h"

namespace tw {

/// A trial with the run and the task that it belongs to.
struct StoredTrial {
    /// Throws InputError if the study has no such trial.
    StoredTrial(const Study& study, std::int64_t id);

    /// As opposed to code that Tunewright generates.
    bool isBuiltFromSource() const;
    bool isOnGpu() const;

    /// Throws InputError for a trial that another tuner made, whose config means nothing to our builders.
    void requireBuildable() const;

    Trial trial;
    Run run;
    Task task;
    WorkloadRecord workload;
};

} // namespace tw
