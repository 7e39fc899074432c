#pragma once

#include "engine/tuning/run_context.h"

// Keeps luck and drift from misleading the search.
namespace tw {

/// Whether a new trial looks so much faster than the leader that the two should be paired at once.
bool threatensLead(TaskSearch& task, const Candidate& candidate);

/// Puts a batch's correct trials on the board, with their times corrected for the machine's drift. Those that may be
/// faster than the leader are timed in turn with it.
void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch, bool withControls);

} // namespace tw
