#pragma once

#include "engine/study/study.h"

// How two runs differ, by what the study kept of them.
namespace tw {

struct RunWithWorkload {
    Run run;
    WorkloadRecord workload;
};

/// In their files, their conditions and their options, a phrase for each.
std::vector<std::string> changesBetween(const RunWithWorkload& earlier, const RunWithWorkload& later);

struct SourceDifference {
    /// False if the study lacks the texts of one of the runs.
    bool known = false;
    /// The names of those that differ.
    std::vector<std::string> files;
    /// A unified diff of them all.
    std::string diff;
    /// What it shows, or why it is empty.
    std::string summary;
};

/// Between the files as the two runs read them. Throws InputError for an unknown run.
SourceDifference sourceDifference(const Study& study, std::int64_t from, std::int64_t to);

} // namespace tw
