#pragma once

#include "engine/trial/messages/model_messages.h"
#include "engine/workloads/model/model_choice.h"

// Each starts a worker for one request and waits for it. They throw what the worker's work threw, or WorkError.
namespace tw {

BuiltModel buildInWorker(BuildModel request, const ModelChoice& choice);
TimedModels timeInWorker(const TimeModels& request, const ModelChoice& choice);

/// Throws the WorkError "cancelled" if the work is no longer wanted.
void requireStillWanted(const ModelChoice& choice);

} // namespace tw
