#include "engine/store/records.h"

#include "engine/store/cause_key.h"
#include "engine/task/facts.h"
#include "engine/task/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace tw {
namespace {

std::string twoDecimals(double value) {
    const std::int64_t hundredths = std::llround(std::clamp(value, 0.0, 1e12) * 100);
    return concat(hundredths / 100, ".", hundredths / 10 % 10, hundredths % 10);
}

} // namespace

std::string_view nameOf(RunState state) {
    constexpr std::array names = {"running", "finished", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

std::string toolName(const RunConditions& conditions) {
    const std::map<std::string, std::string> names = {{"autotvm", "AutoTVM"},
                                                      {"metaschedule", "MetaSchedule"},
                                                      {"kernel_tuner", "Kernel Tuner"},
                                                      {"t4", "T4"},
                                                      {"ktt", "KTT"}};
    const std::string format = conditions.generator.substr(conditions.generator.find(':') + 1);
    const auto found = names.find(format);
    return found == names.end() ? format : found->second;
}

std::string textOf(const TaskVerdict& verdict) {
    if (!verdict.baselineTrial) {
        return "verified; the baseline failed";
    }
    if (!verdict.gain()) {
        return "no gain found";
    }
    return concat(twoDecimals(verdict.speedup), "x ± ", twoDecimals(std::max(verdict.error, 0.01)),
                  " over the baseline, verified");
}

std::string verdictText(const Best& best) {
    if (best.verdict) {
        return textOf(*best.verdict);
    }
    if (best.conditions.imported()) {
        const std::string objective = factOf(best.trial.outcome, fact::objective);
        return concat("imported from ", toolName(best.conditions), ", unverified",
                      objective.empty() ? "" : concat("; the fastest, though the objective was ", objective));
    }
    if (best.trial.baseline) {
        return "the baseline, unverified";
    }
    return best.speedup ? concat(twoDecimals(*best.speedup), "x over the baseline, unverified")
                        : "unverified; the baseline failed";
}

std::string shellWord(const std::string& text) {
    const auto isPlain = [](unsigned char letter) {
        return letter < 0x80 &&
               (std::isalnum(letter) != 0 || std::string_view("-_./:=,").find(letter) != std::string::npos);
    };
    if (!text.empty() && std::all_of(text.begin(), text.end(), isPlain)) {
        return text;
    }
    // Double quotes suit cmd as well as sh and PowerShell, but leave these letters their meaning.
    if (text.find_first_of("$`\"\\!") == std::string::npos) {
        return concat("\"", text, "\"");
    }
    return concat("'", join(split(text, '\''), "'\\''"), "'");
}

bool failedAlike(const Outcome& one, const Outcome& other) {
    return !one.ok() && causeKeyOf(one) == causeKeyOf(other);
}

std::vector<FailureGroup> groupFailures(const std::vector<Trial>& trials) {
    std::vector<FailureGroup> groups;
    std::map<std::string, std::size_t> positions;
    for (const Trial& trial : trials) {
        if (trial.outcome.ok()) {
            continue;
        }
        const auto [position, isNew] = positions.try_emplace(causeKeyOf(trial.outcome), groups.size());
        if (isNew) {
            groups.push_back({trial.outcome.status, trial.outcome.message, {}});
        }
        groups[position->second].trials.push_back(trial.id);
    }
    std::ranges::sort(groups, {}, [](const FailureGroup& group) {
        return std::pair(-std::ssize(group.trials), group.trials.front());
    });
    return groups;
}

} // namespace tw
