#include "engine/results/trial_set.h"

#include "engine/search/encoding.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace tw::analysis {
namespace {

auto sortKeyOf(const KnobValue& value) {
    const auto* text = std::get_if<std::string>(&value);
    std::string letters = text != nullptr ? *text : "";
    std::erase_if(letters, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '-'; });
    return std::tuple(text != nullptr, letters, numbersIn(value, /*withSigns=*/true), value);
}

/// The column of one knob, for trials of which it is given each one's setting. A position past the last is none.
KnobColumn columnFrom(KnobColumn column, std::span<const Setting> settings) {
    std::vector<bool> occurs(settings.size() + 1);
    for (const std::int32_t setting : column.levels) {
        occurs[setting] = true;
    }
    std::multimap<decltype(sortKeyOf({})), std::size_t> sorted;
    for (std::size_t setting = 0; setting < occurs.size(); ++setting) {
        if (occurs[setting]) {
            sorted.emplace(sortKeyOf(setting < settings.size() ? settings[setting].value : "(none)"), setting);
        }
    }
    std::vector<std::int32_t> levels(occurs.size());
    for (const auto& [key, setting] : sorted) {
        if (const KnobValue& value = std::get<3>(key); column.values.empty() || column.values.back() != value) {
            column.values.push_back(value);
        }
        levels[setting] = static_cast<std::int32_t>(column.values.size() - 1);
    }
    for (std::int32_t& level : column.levels) {
        level = levels[level];
    }
    return column;
}

} // namespace

const KnobColumn* TrialSet::knob(const std::string& name) const {
    const auto found = std::ranges::find(knobs, name, &KnobColumn::name);
    return found == knobs.end() ? nullptr : &*found;
}

bool comesBefore(const KnobValue& one, const KnobValue& other) {
    return sortKeyOf(one) < sortKeyOf(other);
}

TrialPredicate under(const RunConditions& conditions, const std::vector<Run>& runs) {
    std::set<std::int64_t> ids;
    for (const Run& run : runs) {
        if (run.conditions == conditions) {
            ids.insert(run.id);
        }
    }
    return [ids = std::move(ids)](const TrialFacts& trial) { return ids.contains(trial.run); };
}

TrialSet trialSetOf(const Task& task, const PackedTrials& trials, const TrialPredicate& wanted) {
    TrialSet set{task};
    std::vector<std::ptrdiff_t> columns;
    columns.reserve(trials.settings.size());
    for (const Setting& setting : trials.settings) {
        const KnobColumn* known = set.knob(setting.knob);
        known = known != nullptr ? known : &set.knobs.emplace_back(KnobColumn{setting.knob});
        columns.push_back(known - set.knobs.data());
    }
    for (const TrialEntry& entry : trials.entries) {
        const TrialFacts trial{entry.id, entry.run, entry.seconds.value_or(0), entry.finishedAt};
        if (wanted && !wanted(trial)) {
            continue;
        }
        set.trials.push_back(trial);
        for (KnobColumn& knob : set.knobs) {
            knob.levels.push_back(static_cast<std::int32_t>(trials.settings.size()));
        }
        for (const std::uint32_t setting : trials.settingsOf(entry)) {
            set.knobs[columns[setting]].levels.back() = static_cast<std::int32_t>(setting);
        }
    }
    for (KnobColumn& knob : set.knobs) {
        knob = columnFrom(std::move(knob), trials.settings);
    }
    return set;
}

} // namespace tw::analysis
