#pragma once

#include "engine/base/platform/work_folder.h"
#include "engine/workers/errands.h"
#include "engine/workloads/model/tuned_model.h"

// These wait for workers of their own. They throw what the worker's work threw, or WorkError.
namespace tw {

BuiltModel buildInWorker(BuildModelSets request, const ModelChoice& choice);

/// Builds models for this machine and runs them, each in its own turn among the machine's tuners.
class ModelBench {
public:
    struct Build {
        /// With all its steps.
        ModelPass pass;
        BuiltModel built;
    };

    /// The watcher is as for Errands. `onStage` hears what is announced, and why a job does not start yet.
    ModelBench(const std::function<void()>& watcher, const std::function<void(const std::string&)>& onStage);

    /// What the next jobs are for.
    void announce(const std::string& stage) { onStage_(stage_ = stage); }

    Build build(const TunedModel& model, ModelKernel TunedTask::* kernel);
    /// Of builds of that model. The request needs only its passes, its inputs, its sizes and what is to be done.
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

struct WholeTiming {
    /// Of the tuned model.
    BuiltModel built;
    /// With its baselines, and then as tuned.
    TimedModels timed;
};

/// Builds the model twice and times the two in turn for about so long, in its own turn among this machine's tuners.
WholeTiming timeWhole(const TunedModel& model, const ModelChoice& choice, const graph::Integers& sizes,
                      std::vector<std::string> inputs, double seconds,
                      const std::function<void(const std::string& stage)>& onStage);

/// Throws InputError if its inputs or its outputs are too large to be sent to or from a worker.
void requireRoomToTime(const TunedModel& model, const graph::Integers& sizes);

} // namespace tw
