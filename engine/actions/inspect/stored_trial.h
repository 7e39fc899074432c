#pragma once

#include "engine/study/study.h"
#include "engine/workloads/program/program_text.h"

namespace tw {

/// A trial with the run and the task that it belongs to.
struct StoredTrial {
    /// Throws InputError if the study has no such trial.
    StoredTrial(const Study& study, std::int64_t id);

    /// As opposed to code that Tunewright generates.
    bool isBuiltFromSource() const;
    /// For a program's trial: its commands, ready to paste.
    std::string script(Shell shell) const;
    bool isOnGpu() const;

    /// Throws InputError for a trial that another tuner made, whose config means nothing to our builders.
    void requireBuildable() const;

    Trial trial;
    Run run;
    Task task;
    WorkloadRecord workload;
    std::filesystem::path studyFile;
};

} // namespace tw
