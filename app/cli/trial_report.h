#pragma once

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/study/study.h"

// All that is known of one trial, for the commands that take --trial.
namespace tw::cli {

/// The row of the trials command, with phase, log, samples, facts and diagnostics.
Json detailedJsonOf(const Trial& trial, const Study& study);

/// The failure if it is one, and the log.
std::string outcomeReport(const Outcome& outcome);

void printTrial(const Study& study, std::int64_t id, bool json);

} // namespace tw::cli
