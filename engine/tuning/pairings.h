#pragma once

#include "engine/tuning/run_context.h"

// Bringing a run's paired timings before the task's Standing, and into the study.
namespace tw {

Pairing pairingOf(const RunContext& context, const TaskSearch& task, const std::vector<Candidate*>& entrants,
                  const RetimeReply& reply);

/// Stores the pairing, and the code of whoever leads after it.
void recordPairing(RunContext& context, TaskSearch& task, const Pairing& pairing,
                   const std::vector<Candidate*>& entrants);

/// Stores the present leader as a pairing of one, after which a trial can no longer lead by its own time alone.
void openContest(RunContext& context, TaskSearch& task);

} // namespace tw
