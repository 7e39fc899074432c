#pragma once

#include "engine/tuning/run_context.h"

// What the device can do at most, and what no tuning can take off the workload's time.
namespace tw {

/// Takes over what the study's earlier runs found, where it holds for this one.
void recallLimits(RunContext& context);

/// Measures the device's peak, and reckons what a model's other layers cost. It takes a few tenths of a second.
void findLimits(RunContext& context);

/// The least time that the device's peak allows the task's leader, for the arithmetic that it really does and the
/// weights that it reads from memory. Nothing while one of these is unknown.
std::optional<double> floorSecondsOf(const RunContext& context, TaskSearch& task);

} // namespace tw
