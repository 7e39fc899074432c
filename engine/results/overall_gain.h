#pragma once

#include "engine/results/estimate.h"

// The gain of several tasks as one number, each task being measured against its own baseline.
namespace tw {

/// Whether a sum of their times means anything. It does for a model's layers, which all run in each pass. It does not
/// for the sizes of one kernel, where the largest would hide the others.
bool timesAddUp(const std::vector<Task>& tasks);

struct TaskGain {
    std::int64_t count = 1;
    double baselineSeconds = 0;
    double seconds = 0;
};

/// The speedup of the sum, which includes `otherSeconds`, or else the geometric mean of the speedups. Needs a task.
double overallGain(const std::vector<TaskGain>& tasks, bool ofSum, double otherSeconds = 0);

struct GainStep {
    std::int64_t afterTrial = 0;
    double speedup = 1;
};

/// That gain at each change of a lead, from when every task had one. `standIns` has a time for each task, against
/// which a lead without a baseline is measured.
std::vector<GainStep> gainHistoryOf(const std::vector<Share>& shares, const std::vector<double>& standIns, bool ofSum,
                                    double otherSeconds = 0);

} // namespace tw
