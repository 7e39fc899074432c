#pragma once

#include "engine/formats/trial_table.h"
#include "engine/store/records.h"

namespace tw {

class Study;

/// Rows for the JSON and CSV writers.
std::vector<TrialRow> rowsOf(std::vector<Trial> trials, const std::vector<Task>& tasks);
std::vector<BestRow> rowsOf(const std::vector<Best>& bests);

/// Gives a reason to the rows of own kernels that have changed since.
void markStale(std::vector<TrialRow>& rows, const Study& study);
void markStale(std::vector<BestRow>& rows, const Study& study);

} // namespace tw
