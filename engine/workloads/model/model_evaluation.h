#pragma once

#include "engine/results/evaluation.h"
#include "engine/workloads/model/tuned_model.h"

// What goes into a whole model's timing, and what is made of it. `sizes` are the open ones.
namespace tw {

/// The bytes of each, the same in every call.
std::vector<std::string> madeUpInputs(const network::Program& program, const graph::Integers& sizes);

/// That of errorBetween. Integers are equal, or have the error 1.
double errorOf(const Tensor& found, const Tensor& expected);
/// It allows for rounding, and for a mix's lower precisions.
double toleranceToFloat32(const TunedModel& model);

/// Throws InputError.
PeerModel peerModelOf(const TunedModel& model, const graph::Integers& sizes, bool optimises);

/// The task whose kernel a step calls, or null, and how many of that task's calls its work amounts to.
std::pair<const TunedTask*, double> taskCalledBy(const network::Step& step, const TunedModel& model,
                                                 const graph::Integers& sizes);

/// The first pass has the baselines, and the last is the tuned one, which was built so. Their outputs are compared
/// only with each other, and the device is left for the caller to name.
Evaluation evaluationOf(const TunedModel& model, const graph::Integers& sizes, const BuiltModel& built,
                        const TimedModels& timed, std::optional<double> tolerance = {});

} // namespace tw
