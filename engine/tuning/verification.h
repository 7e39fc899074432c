#pragma once

#include "engine/tuning/run_context.h"

// Timing candidates again, which is what keeps luck and drift from deciding a run.
namespace tw {

/// Corrects a batch's steady times and puts it on the task's board. The leader is timed again as a control for
/// drift, and a candidate that seems to beat it must do so again side by side with it.
void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch);

/// How long verifyWinners() should be given, as things stand.
double verificationSeconds(RunContext& context);

/// Retimes each unverified task's finalists in turn with its baseline, and stores the verdicts.
void verifyWinners(RunContext& context);

} // namespace tw
