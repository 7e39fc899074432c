#pragma once

#include "engine/tuning/run_context.h"

// Keeps luck and drift from misleading the search.
namespace tw {

/// Corrects a batch's steady times and puts it on the task's board. With controls, the leader is timed again to show
/// the drift, and a candidate that seems to beat it must do so again side by side with it. If that throws, the batch
/// is not on the board.
void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch, bool withControls);

} // namespace tw
