#pragma once

#include "engine/results/run.h"
#include "engine/results/standing.h"
#include "engine/trial/task.h"
#include "engine/trial/trial.h"

namespace tw {

/// The winner of a task under one set of conditions.
struct Best {
    Task task;
    RunConditions conditions;
    /// Its seconds and samples are the lead's.
    Trial trial;
    /// It has a lead.
    Standing standing;

    const Lead& lead() const { return standing.history().back(); }
    std::optional<double> baselineSeconds() const {
        return lead().baseline ? std::optional(lead().baseline->seconds) : std::nullopt;
    }
};

/// Of a lead that has a baseline: such as "1.31x ± 0.02", or a difference where scores of either sign have no ratio.
std::string speedupText(const Task& task, const Lead& lead);

/// Such as "1.31x ± 0.02 over the baseline, verified", "1.31x over the baseline, unverified" or "no gain found".
std::string verdictText(const Best& best);

/// Whether the config may win under these conditions. Strassen's never may: one row of its input can spoil another's
/// result. Studies that have such trials still show them.
bool mayWin(const Config& config, const Task& task, const RunConditions& conditions);

/// The warnings of the runs that measured these winners, and of the latest run. Each comes once.
std::vector<std::string> warningsAbout(const std::vector<Best>& bests, const std::vector<Run>& runs);

} // namespace tw
