#pragma once

#include "engine/tuning/run_context.h"

// The end of a run, where winners are chosen by timing them again.
namespace tw {

/// How long verifyWinners() should be given, as things stand.
double verificationSeconds(RunContext& context);

/// Retimes each unverified task's finalists in turn with its baseline, and stores the verdicts.
void verifyWinners(RunContext& context);

} // namespace tw
