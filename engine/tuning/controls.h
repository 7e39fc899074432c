#pragma once

#include "engine/tuning/run_context.h"

// Keeps luck and drift from misleading the search.
namespace tw {

/// Builds what settleBatch() will time again, unless this run has already.
void buildControls(RunContext& context, TaskSearch& task);

/// Corrects a batch's steady times and puts it on the task's board. The leader is timed again as a control for
/// drift, and a candidate that seems to beat it must do so again side by side with it.
void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch);

} // namespace tw
