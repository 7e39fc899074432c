#pragma once

#include "engine/study/study_writer.h"
#include "engine/tuning/notices.h"
#include "engine/tuning/options/options.h"

namespace tw {

/// A request with its workload read and its study open.
struct OpenedRequest {
    /// Throws InputError, and leaves no new study behind.
    OpenedRequest(const TuningRequest& request, Notices notices);

    TuningOptions options;
    WorkloadRecord workload;
    /// Those of the run that is resumed.
    TuningOptions resumedOptions;
    /// Always there after construction.
    std::optional<StudyWriter> study;

private:
    void openForNewRun(const TuningRequest& request, Notices& notices);
    void openForResuming(const TuningRequest& request, Notices& notices);
};

/// A sentence if the study's last run had this workload's tasks, under conditions that keep its results apart.
std::optional<std::string> changeSinceLastRun(const Study& study, const WorkloadRecord& workload,
                                              const RunConditions& conditions);

/// The CPU of the study's last run on this device; empty if it has none.
std::string lastCpuOf(const Study& study, const std::string& device);

} // namespace tw
