#pragma once

#include "engine/workloads/source/source_workload.h"

namespace tw {

/// Any program, which the commands in a kernel file build and run.
class ProgramWorkload final : public SourceWorkload {
public:
    std::string name() const override { return programKind; }
    std::unique_ptr<Tunable> open(const WorkloadRecord& workload, const Task& task,
                                  const RunConditions& conditions) const override;
    /// No code, but all that it takes to build and run the winner.
    Library library(const Study& study, const Task& task, const LibraryRequest& request) const override;
};

const Workload& programWorkload();

/// All that tuning the kernel file would run, for a person to read first. Empty unless it is a program's.
std::string commandsToShow(const std::filesystem::path& kernelFile);
/// The same for all the programs of a study whose files are still there.
std::string commandsToShow(const Study& study);

} // namespace tw
