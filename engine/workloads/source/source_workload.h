#pragma once

#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/workload.h"

namespace tw {

/// The user's own C, C++, OpenCL or CUDA kernel, which a kernel file describes. Its task's spec is that file's absolute
/// path.
class SourceWorkload final : public Workload {
public:
    std::string name() const override { return kernelKind; }
    bool accepts(const std::string& source) const override;
    WorkloadRecord read(const WorkloadRequest& request) const override;
    std::unique_ptr<Tunable> open(const WorkloadRecord& workload, const Task& task,
                                  const RunConditions& conditions) const override;
    /// That of an earlier run if only comments have changed, or values were added to the space.
    std::string fingerprint(const Study& study, const WorkloadRecord& workload,
                            const ToolIdentities& tools) const override;
    std::optional<GpuNeed> gpuNeedOf(const WorkloadRecord& workload) const override;
    std::string staleReason(const RunConditions& earlier, const RunConditions& later) const override;
    ChangesByRun changesSinceRuns(const Study& study) const override;
    std::map<std::string, std::string> textsOf(const WorkloadRecord& stored) const override;
    std::optional<double> intensityOf(const Task& task) const override;
    /// Throws InputError if the task has no result that is current.
    Library library(const Study& study, const Task& task, const LibraryRequest& request) const override;
};

const Workload& sourceWorkload();

/// As Tunable::save(). The file keeps its comments.
void saveSpaceEdits(const KernelFile& kernel, const SpaceEdits& edits);

Reproduction sourceReproduction(const KernelFile& kernel, const ReproductionRequest& request);

} // namespace tw
