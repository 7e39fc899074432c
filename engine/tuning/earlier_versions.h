#pragma once

#include "engine/study/study.h"
#include "engine/trial/space.h"

// What a run owes to the trials of its kernel's earlier versions.
namespace tw {

/// Whether the two differ at most in what built the code.
bool areVersionsOfOne(RunConditions one, const RunConditions& other);

/// The study's other such conditions, the one that ran last at the end.
std::vector<RunConditions> earlierVersionsOf(const Study& study, const RunConditions& conditions);

/// The latest trial of each config that those versions tried and this one has not, with its config as it would be in
/// this space. The leaders come first, then the failures, which the edit may have mended, then the rest by their times.
std::vector<TrialRecord> trialsToRevisit(const Study& study, const Task& task, const Space& space,
                                         const std::vector<RunConditions>& earlier,
                                         const std::vector<TrialRecord>& own);

} // namespace tw
