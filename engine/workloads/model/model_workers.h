#pragma once

#include "engine/workloads/model/tuned_model.h"

// These wait for workers of their own. They throw what the worker's work threw, or WorkError.
namespace tw {

BuiltModel buildInWorker(BuildModel request, const ModelChoice& choice);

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
