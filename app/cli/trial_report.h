#pragma once

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/actions/inspect/faults.h"
#include "engine/study/study.h"

// All that is known of one trial, for the commands that take --trial.
namespace tw::cli {

/// The row of the trials command, with phase, log, samples, facts and diagnostics.
Json detailedJsonOf(const Trial& trial, const Study& study);

/// The failure if it is one, and the log.
std::string outcomeReport(const Outcome& outcome);

/// With id, place, frames and caveat.
Json jsonOfStack(std::int64_t trial, const SourceStack& stack);
/// The source around its place, then its frames.
std::string stackReport(const SourceStack& stack);

void printTrial(const Study& study, std::int64_t id, bool json);

} // namespace tw::cli
