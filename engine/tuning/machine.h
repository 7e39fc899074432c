#pragma once

#include "engine/tuning/steering/progress.h"
#include "engine/tuning/task_run.h"

namespace tw {

// Run::machine: the facts about a run that do not bar comparison, among them what the device can do at most.

/// With what the study's earlier runs found, where it holds for this one.
void describeMachine(Run& run, const DeviceInfo& device, const Study& study);

/// A busy machine can only lower a peak, so the highest that was ever seen stands.
void raisePeak(Run& run, const Peak& seen);

/// What no tuning can take off the workload's time. It takes about as long as listing a model's tasks.
void reckonOtherLayers(Run& run, const WorkloadRecord& workload, const Study& study);

/// The least time that the device's peak allows the task's leader, for the arithmetic that it really does and the
/// weights that it reads from memory. Nothing while one of these is unknown.
std::optional<double> floorSecondsOf(TaskRun& task, const std::optional<Peak>& peak);

/// The sums over a model's tasks of their best times, and of the least that the device allows any of their algorithms.
struct Headroom {
    double seconds = 0, limitSeconds = 0;
};

/// Nothing unless float32's peak bounds them all, which it does not for integer sums, or for a BLAS that may use a
/// matrix unit.
std::optional<Headroom> headroomOf(TaskRuns& tasks, std::optional<Peak> peak);

} // namespace tw
