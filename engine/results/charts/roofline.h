#pragma once

#include "engine/results/charts/chart.h"
#include "engine/results/run.h"
#include "engine/trial/task.h"

// How near each task comes to what the machine can do.
namespace tw::analysis {

/// As measured when a run began, with its number of threads.
struct Roof {
    std::optional<double> gflops;
    std::optional<double> gigabytesPerSecond;
};

/// The highest figures among the runs with these conditions: a busy machine only ever measures too little.
Roof roofOf(const std::vector<Run>& runs, const RunConditions& conditions);

struct RooflineTask {
    Task task;
    /// As the reader knows it.
    std::string name;
    std::int64_t trial = 0;
    double seconds = 0;
    std::int64_t baselineTrial = 0;
    std::optional<double> baselineSeconds;
    /// Operations for each byte, if the sizes of its tensors are known.
    std::optional<double> intensity;
};

Chart rooflineChart(const std::vector<RooflineTask>& tasks, const Roof& roof);

} // namespace tw::analysis
