#pragma once

#include "engine/results/mixes.h"
#include "engine/study/study_writer.h"

// The searches for a model's precisions. A search is known by its key, so a merge has no ids to translate.
namespace tw {

/// What a workload's options say of its precisions.
struct PrecisionGoal {
    std::string search;
    double maxError = 0;
    /// Nothing while the search is under way. The workload then has no tasks.
    std::optional<Precisions> mix;
    /// Identifies the weights that lie outside the model's file.
    std::string weights;

    bool operator==(const PrecisionGoal&) const = default;
};

/// Nothing for a workload that is tuned as it is.
std::optional<PrecisionGoal> goalOf(const WorkloadRecord& workload);
WorkloadRecord withGoal(WorkloadRecord workload, const PrecisionGoal& goal);

/// For each layer, as PrecisionChoice::ranges.
using Calibration = std::vector<std::vector<float>>;

std::optional<PrecisionSearch> precisionSearch(const Study& study, const std::string& key);
Calibration calibrationOf(const Study& study, const std::string& key);
/// Nothing unless the workload has a goal.
std::optional<MixResults> mixResultsOf(const Study& study, const WorkloadRecord& workload);

/// Adds what the study lacks of the search, in one transaction. Its layers need the calibration when they are new.
void storeSearch(StudyWriter& study, const PrecisionSearch& search, const Calibration& calibration = {});

void mergePrecisionSearches(const Study& source, StudyWriter& into);

} // namespace tw
