#pragma once

#include "engine/study/study.h"

#include <map>

namespace tw {

/// A paired timing as it is stored, whatever has become of its entrants since.
struct PairingRow {
    std::int64_t run = 0;
    std::int64_t afterTrial = 0;
    /// Seconds for one call in each round, by trial.
    std::map<std::int64_t, std::vector<double>> samples;
    std::optional<std::int64_t> verdict;
};

/// A task's pairings and verdicts, in the order in which they were timed.
std::vector<PairingRow> pairingRowsOf(const Database& database, const std::string& task, std::int64_t conditions);

} // namespace tw
