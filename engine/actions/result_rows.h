#pragma once

#include "engine/interchange/trial_table.h"
#include "engine/workloads/staleness.h"

namespace tw {

/// Rows for the JSON and CSV writers.
std::vector<TrialRow> rowsOf(const std::vector<Trial>& trials, const std::vector<Task>& tasks);
/// They are marked if stale, where `staleness` is given.
std::vector<BestRow> rowsOf(const std::vector<Best>& bests, const Staleness* staleness = nullptr);

/// The trials that the study has now, read a page at a time and marked if stale. The study must outlast the source.
RowSource<TrialRow> rowsOf(const Study& study, TrialFilter filter);

} // namespace tw
