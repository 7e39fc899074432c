#pragma once

#include "engine/base/platform/work_folder.h"
#include "engine/workers/errands.h"
#include "engine/workloads/model/tuned_model.h"

// These wait for workers of their own. They throw what the worker's work threw, or WorkError.
namespace tw {

BuiltModel buildInWorker(BuildModelSets request, const ModelChoice& choice);

/// Builds models and runs them on the plan's device, each in its own turn among the machine's tuners.
class ModelBench {
public:
    struct Build {
        /// With all its steps.
        ModelPass pass;
        BuiltModel built;
    };

    /// The watcher is as for Errands. `onStage` hears what is announced, and why a job does not start yet.
    ModelBench(const std::function<void()>& watcher, const std::function<void(const std::string&)>& onStage,
               BenchPlan plan = {});

    DeviceInfo hello() { return errands_.hello(); }

    /// What the next jobs are for.
    void announce(const std::string& stage) { onStage_(stage_ = stage); }

    Build build(const TunedModel& model, ModelKernel TunedTask::* kernel);
    /// Of builds of that model. The request needs only its passes, its inputs, its sizes and what is to be done.
    /// A peer that crashes costs only its own results.
    TimedModels run(const TunedModel& model, TimeModels request);
    void releaseTurn() { bench_->releaseTurn(); }

private:
    void awaitTurn(MachineUse use);

    std::function<void()> watcher_;
    std::function<void(const std::string&)> onStage_;
    std::string stage_;
    /// It outlasts the runner, which has its libraries open.
    WorkFolder folder_;
    std::unique_ptr<Bench> bench_;
    Errands errands_;
    int builds_ = 0;
};

/// It throws once the choice says that the work is cancelled.
std::function<void()> watcherOf(const ModelChoice& choice);

/// A build that exports its steps, with its files in the folder, and the pass through all of them.
std::pair<BuildModel, ModelPass> timedBuildOf(const TunedModel& model, ModelKernel TunedTask::* kernel,
                                              const std::filesystem::path& folder, int number = 1);
/// Adds what follows from the model.
TimeModels completedFor(const TunedModel& model, TimeModels request);
/// For a request with a peer whose runner has failed: the sentence to show if it succeeds without one.
std::string peerFailureText(const Outcome& outcome);
void requireBuilt(const BuildReply& reply);
void requireTimed(const TunedModel& model, const graph::Integers& sizes, const TimedModels& timed);

/// Throws InputError if its inputs or its outputs are too large to be sent to or from a worker.
void requireRoomToTime(const TunedModel& model, const graph::Integers& sizes);

} // namespace tw
