#pragma once

#include "engine/results/best.h"

// A workload's time for one pass, as a sum over its layers: an estimate, not a measurement.
namespace tw {

struct Estimate {
    double seconds = 0;
    /// Nothing if a baseline failed.
    std::optional<double> baselineSeconds;

    std::optional<double> speedup() const {
        return baselineSeconds ? std::optional(*baselineSeconds / seconds) : std::nullopt;
    }
};

/// One task's part of a workload.
struct Share {
    std::int64_t count = 1;
    /// Null for a task without a result.
    const Standing* standing = nullptr;
};

/// Nothing until every task has a leader. `otherSeconds` stands for a model's layers that are no tasks.
std::optional<Estimate> estimateOf(const std::vector<Share>& shares, double otherSeconds = 0);

/// What the layers of a run's model that are no tasks should cost; zero if that is not known.
double otherLayersSecondsOf(const Run& run);
/// That of the latest run under these conditions.
double otherLayersSecondsOf(const std::vector<Run>& runs, const RunConditions& conditions);

/// Nothing unless each task has exactly one of these winners, all under the same conditions.
std::optional<Estimate> estimateOf(const std::vector<Task>& tasks, const std::vector<Best>& bests,
                                   const std::vector<Run>& runs);

struct EstimateStep {
    /// The latest trial at that moment. It never decreases from step to step.
    std::int64_t afterTrial = 0;
    double seconds = 0;
};

/// The estimate at each change of a lead, from when every task had one. The last is that of estimateOf().
std::vector<EstimateStep> estimateHistoryOf(const std::vector<Share>& shares, double otherSeconds = 0);

} // namespace tw
