#include "engine/tuning/earlier_versions.h"

#include "engine/base/text.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tw {
namespace {

/// A new knob has the baseline's value, and one that is gone is dropped.
Config withKnobsOf(const Space& space, const Config& old) {
    Config config = space.configAt(space.baseline);
    for (auto& [name, value] : config) {
        if (const auto same = std::ranges::find(old, name, &Config::value_type::first); same != old.end()) {
            value = same->second;
        }
    }
    return config;
}

} // namespace

bool areVersionsOfOne(RunConditions one, const RunConditions& other) {
    one.generator = one.imported() ? one.generator : other.generator;
    return one == other;
}

std::vector<RunConditions> earlierVersionsOf(const Study& study, const RunConditions& conditions) {
    std::vector<RunConditions> versions = conditionsOf(latestFirst(study.runs()));
    std::erase_if(versions,
                  [&](const RunConditions& one) { return one == conditions || !areVersionsOfOne(one, conditions); });
    std::ranges::reverse(versions);
    return versions;
}

std::vector<TrialRecord> trialsToRevisit(const Study& study, const Task& task, const Space& space,
                                         const std::vector<RunConditions>& earlier,
                                         const std::vector<TrialRecord>& own) {
    constexpr std::ptrdiff_t leaders = 8;
    std::map<Config, TrialRecord> latest;
    std::int64_t winner = 0;
    for (const RunConditions& version : earlier) {
        for (TrialRecord& record : study.history(task.id, version)) {
            record.trial.config = withKnobsOf(space, record.trial.config);
            latest[record.trial.config] = record;
        }
        const Standing standing = study.standing(task, version);
        winner = standing.lead() == nullptr ? winner : standing.lead()->trial;
    }
    for (const TrialRecord& record : own) {
        latest.erase(withKnobsOf(space, record.trial.config));
    }
    std::vector<TrialRecord> owed = transformed(latest, [](const auto& entry) { return entry.second; });
    std::ranges::sort(owed, {}, [winner](const TrialRecord& record) {
        return std::tuple(record.trial.id != winner, !record.trial.seconds, record.steadySeconds(), record.trial.id);
    });
    const auto failures = std::ranges::find_if(owed, [](const TrialRecord& record) { return !record.trial.seconds; });
    std::rotate(owed.begin() + std::min(leaders, failures - owed.begin()), failures, owed.end());
    return owed;
}

} // namespace tw
