#pragma once

#include "engine/workloads/source/edit_watch.h"
#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/workload.h"

namespace tw {

/// The user's own C, C++, OpenCL or CUDA kernel, which a kernel file describes. Its task's spec is that file's absolute
/// path. It reads every kernel file, and gives the record of one with [command] the kind of ProgramWorkload.
class SourceWorkload : public Workload {
public:
    std::string name() const override { return kernelKind; }
    bool accepts(const std::string& source) const override;
    WorkloadRecord read(const WorkloadRequest& request) const override;
    WorkloadRecord resumed(const WorkloadRecord& stored, const std::filesystem::path& movedTo) const override;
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

protected:
    /// A study that was taken for a kernel's must not come to run commands.
    void requireOwnKind(const KernelFile& kernel) const;
};

/// What is the same for all that a kernel file describes: its space, and its edits.
class TunableFile : public Tunable {
public:
    explicit TunableFile(KernelFile kernel) : kernel_(std::move(kernel)) {}
    TunableFile(const TunableFile&) = delete;
    TunableFile& operator=(const TunableFile&) = delete;

    Space space() const override { return kernel_.space; }
    Space widenedSpace(const Config& added) const override { return kernel_.widenedSpace(added); }
    Scalars scalars() const override { return kernel_.scalars; }
    int harmlessSaves() const override { return edits_.harmlessSaves(); }
    std::filesystem::path save(const SpaceEdits& edits) const override;

protected:
    KernelFile kernel_;
    mutable EditWatch edits_{kernel_};
};

const Workload& sourceWorkload();

/// As Tunable::save(). The file keeps its comments.
void saveSpaceEdits(const KernelFile& kernel, const SpaceEdits& edits);

Reproduction sourceReproduction(const KernelFile& kernel, const ReproductionRequest& request);

} // namespace tw
