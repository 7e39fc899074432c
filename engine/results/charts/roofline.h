#pragma once

#include "engine/results/charts/chart.h"
#include "engine/study/records.h"

// How near each task comes to what the machine can do.
namespace tw::analysis {

/// As measured when a run began, with its number of threads.
struct Roof {
    std::optional<double> gflops;
    std::optional<double> gigabytesPerSecond;
};

/// The highest figures among the runs with these conditions: a busy machine only ever measures too little.
Roof roofOf(const std::vector<Run>& runs, const RunConditions& conditions);

/// Operations for each byte, if every tensor crosses the memory bus once. Nothing if the sizes are not known.
/// For an own kernel it reads the kernel file.
std::optional<double> intensityOf(const Task& task);

struct RooflineTask {
    Task task;
    /// As the reader knows it.
    std::string name;
    std::int64_t trial = 0;
    double seconds = 0;
    std::int64_t baselineTrial = 0;
    std::optional<double> baselineSeconds;
};

Chart rooflineChart(const std::vector<RooflineTask>& tasks, const Roof& roof);

} // namespace tw::analysis
