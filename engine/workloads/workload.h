#pragma once

#include "engine/compiler/model.h"
#include "engine/study/records.h"
#include "engine/toolchains/build_functions.h"
#include "engine/trial/messages/timing.h"
#include "engine/workers/gpus.h"
#include "engine/workloads/library.h"
#include "engine/workloads/tunable.h"

#include <functional>
#include <map>
#include <memory>

namespace tw {

class Study;

/// What the user brings.
struct WorkloadRequest {
    /// A file's path, or an operator such as "dense:m=8,n=64,k=64".
    std::string source;
    /// Values or ranges for a model's named dimensions.
    std::map<std::string, SizeRange> dims;
    /// Whole shapes for a model's inputs.
    std::map<std::string, std::vector<std::int64_t>> shapes;
};

/// What has changed since a run of one task.
struct RunChanges {
    std::string task;
    /// Why none of its results hold, such as "the source changed"; empty if they may.
    std::string reason;
    /// Why they hold only for a user who asks for their thread count; otherwise empty.
    std::string threads;
    /// Why one trial is stale although its run is not; empty if it holds.
    std::function<std::string(const Trial&)> reasonFor = [](const Trial&) { return ""; };
};
using ChangesByRun = std::map<std::int64_t, RunChanges>;

/// What builds and runs a workload, as texts that change when it does.
struct ToolIdentities {
    /// Of the build function with this compiler, as SourceBuild names one. It may throw as resolveBuildFunction() does.
    std::function<std::string(const std::string& compiler)> builder;
    std::string workerSetup;
    /// As Gpu::compiler.
    std::string gpuCompiler;
};

/// One kind of thing that can be tuned. It has no state and runs nothing; kinds.cpp lists them all.
/// Its functions throw InputError for a mistake in the user's files.
class Workload {
public:
    virtual ~Workload() = default;

    /// As WorkloadRecord::kind and Task::kind have it. Studies store it.
    virtual std::string name() const = 0;
    virtual bool accepts(const std::string& source) const = 0;
    virtual WorkloadRecord read(const WorkloadRequest& request) const = 0;
    virtual std::unique_ptr<Tunable> open(const WorkloadRecord& workload, const Task& task,
                                          const RunConditions& conditions) const = 0;
    /// For RunConditions::generator: all that turns configs into code, so that results of other code are kept
    /// apart.
    virtual std::string fingerprint(const Study& study, const WorkloadRecord& workload,
                                    const ToolIdentities& tools) const = 0;

    /// For a kind that can list its tasks more quickly than it is read.
    virtual TaskList tasksOf(const WorkloadRequest& request) const { return read(request).tasks; }
    /// Nothing if it runs on the CPU.
    virtual std::optional<GpuNeed> gpuNeedOf(const WorkloadRecord& /*workload*/) const { return std::nullopt; }
    virtual bool takesSizes() const { return false; }
    virtual BuildInput buildInput() const { return BuildInput::Source; }
    /// What a resumed run tunes. `movedTo` is empty unless the user says that the file has moved.
    virtual WorkloadRecord resumed(const WorkloadRecord& stored, const std::filesystem::path& movedTo) const;
    /// A sentence if the stored workload's file is no longer where, or what, it was.
    virtual std::optional<Message> changeOf(const WorkloadRecord& /*stored*/) const { return std::nullopt; }
    /// Why results under the earlier conditions do not hold under the later; empty if they merely differ.
    virtual std::string staleReason(const RunConditions& /*earlier*/, const RunConditions& /*later*/) const {
        return {};
    }
    /// For those of the study's runs of this kind whose results can go stale. Staleness tells every view.
    virtual ChangesByRun changesSinceRuns(const Study& /*study*/) const { return {}; }
    /// A sentence if building the trial's config today may give other code than it did. By default, if it is stale.
    virtual std::string caveatAbout(const Study& study, const Run& run, const Trial& trial) const;
    /// The user's files as they were when the workload was read, by name, if the study keeps them.
    virtual std::map<std::string, std::string> textsOf(const WorkloadRecord& /*stored*/) const { return {}; }

    /// Operations for each byte, if every tensor crosses the memory bus once.
    virtual std::optional<double> intensityOf(const Task& /*task*/) const { return std::nullopt; }
    /// The task's winner as a library, with those of any other tasks that can share one. By default there is none.
    virtual Library library(const Study& study, const Task& task, const LibraryRequest& request) const;

    /// Whether its tasks are the layers of one program, which can be evaluated and exported as a whole.
    virtual bool runsWhole() const { return false; }
    /// What the caches hold when a task runs as such a layer.
    virtual CacheMode cacheAsLayer(const Study& /*study*/, const WorkloadRecord& /*workload*/) const {
        return CacheMode::ColdWeights;
    }
    /// About how long the layers that are no tasks take.
    virtual double otherLayersSeconds(const Study& /*study*/, const WorkloadRecord& /*workload*/,
                                      int /*threads*/) const {
        return 0;
    }
};

/// The kind of that name. Imported results, and names that this version does not know, count as operators.
const Workload& workloadNamed(std::string_view kind);

/// The kind that reads it.
const Workload& kindFor(const WorkloadRequest& request);

/// A large model takes a while, so a window calls these on another thread.
WorkloadRecord readWorkload(const WorkloadRequest& request);
TaskList readTasks(const WorkloadRequest& request);

/// Of the tasks that the request names, or else of the kind that the study tuned last.
Library libraryOf(const Study& study, const LibraryRequest& request);

/// A task of a stored run, whose files may have moved with the study.
std::unique_ptr<Tunable> openTask(const Study& study, const Run& run, const Task& task);

} // namespace tw
