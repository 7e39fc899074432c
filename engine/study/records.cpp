#include "engine/study/records.h"

#include "engine/base/text.h"
#include "engine/results/cause_key.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace tw {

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
