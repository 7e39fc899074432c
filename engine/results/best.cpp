#include "engine/results/best.h"

#include "engine/base/text.h"
#include "engine/trial/blas.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

namespace tw {

std::string speedupText(const Task& task, const Lead& lead) {
    const double speedup = lead.speedup().value();
    if (!isMeaningful(speedup)) {
        return concat(speedup > 1 ? "a gain" : "a loss", " of ",
                      Score{std::abs(unitOf(task).valueOf(lead.seconds) - unitOf(task).valueOf(lead.baseline->seconds)),
                            unitOf(task)}
                          .text());
    }
    const bool isExact = task.reportedUnit && lead.error == 0;
    return concat(fixedText(speedup, isExact && speedup < 1.01 ? 4 : 2), "x",
                  lead.verified && !isExact ? " ± " + fixedText(std::max(lead.error, 0.01), 2) : "");
}

std::string verdictText(const Best& best) {
    const Lead& lead = best.lead();
    const char* caveat = factOf(best.trial.outcome, fact::unchecked).empty() ? "" : "; output not checked";
    if (best.conditions.imported()) {
        const std::string objective = factOf(best.trial.outcome, fact::objective);
        return concat("imported from ", toolName(best.conditions), ", unverified",
                      objective.empty() ? "" : concat("; the fastest, though the objective was ", objective));
    }
    if (!lead.baseline) {
        return concat(lead.verified ? "verified" : "unverified", "; the baseline failed", caveat);
    }
    if (!lead.gained()) {
        return concat(lead.verified ? "no gain found" : "the baseline, unverified", caveat);
    }
    return concat(speedupText(best.task, lead), " over the baseline, ", lead.verified ? "verified" : "unverified",
                  caveat);
}

bool mayWin(const Config& config, const Task& task, const RunConditions& conditions) {
    const auto knob = std::ranges::find(config, "algorithm", &Config::value_type::first);
    if (knob == config.end() || conditions.imported() || !task.isOperator()) {
        return true;
    }
    const std::string algorithm = textOf(knob->second);
    return !algorithm.starts_with("strassen") && (conditions.allowsWinograd() || !algorithm.starts_with("winograd")) &&
           (algorithm != blasAlgorithm || !conditions.blas().empty());
}

std::vector<std::string> warningsAbout(const std::vector<Best>& bests, const std::vector<Run>& runs) {
    std::set<std::int64_t> measuring;
    for (const Best& best : bests) {
        measuring.insert(best.lead().run);
    }
    std::vector<std::string> warnings;
    for (bool isLatest = true; const Run& run : latestFirst(runs)) {
        if (std::exchange(isLatest, false) || measuring.contains(run.id)) {
            std::ranges::copy_if(run.warnings, std::back_inserter(warnings),
                                 [&](const std::string& text) { return std::ranges::count(warnings, text) == 0; });
        }
    }
    return warnings;
}

} // namespace tw
