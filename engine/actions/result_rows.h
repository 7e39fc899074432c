#pragma once

#include "engine/interchange/trial_table.h"
#include "engine/study/records.h"

namespace tw {

class Study;
struct TrialFilter;

/// Rows for the JSON and CSV writers.
std::vector<TrialRow> rowsOf(const std::vector<Trial>& trials, const std::vector<Task>& tasks);
std::vector<BestRow> rowsOf(const std::vector<Best>& bests);

/// The trials that the study has now, read a page at a time and marked if stale. The study must outlast the source.
RowSource<TrialRow> rowsOf(const Study& study, const TrialFilter& filter);

/// Gives a reason to the rows of own kernels that have changed since.
void markStale(std::vector<BestRow>& rows, const Study& study);

} // namespace tw
