#include "engine/results/packed_trials.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {

bool usesShortcut(const Config& config) {
    return std::ranges::any_of(config, [](const auto& knob) {
        return knob.first == "algorithm" &&
               (textOf(knob.second).starts_with("winograd") || textOf(knob.second).starts_with("strassen"));
    });
}

Config PackedTrials::configOf(const TrialEntry& trial) const {
    return transformed(settingsOf(trial),
                       [this](std::uint32_t id) { return std::pair(settings[id].knob, settings[id].value); });
}

const Setting* PackedTrials::settingOf(const TrialEntry& trial, std::uint32_t field) const {
    for (const std::uint32_t id : settingsOf(trial)) {
        if (settings[id].field == field) {
            return &settings[id];
        }
    }
    return nullptr;
}

std::optional<double> PackedTrials::metricOf(const TrialEntry& trial, std::uint32_t field) const {
    const std::span own(metrics.data() + trial.firstMetric, trial.metricCount);
    const auto found = std::ranges::find(own, field, &TrialMetric::field);
    return found == own.end() ? std::nullopt : std::optional(found->value);
}

void PackedTrials::append(const PackedTrials& page, std::int64_t unread) {
    if (entries.empty() && !page.entries.empty()) {
        // Growing would copy a large study while the user waits. Room that is never used costs no memory.
        constexpr std::size_t mostReserved = 4'000'000;
        const std::size_t expected = std::min(page.entries.size() + static_cast<std::size_t>(unread), mostReserved);
        entries.reserve(2 * expected);
        settingIds.reserve(2 * expected * std::min<std::size_t>(page.settingIds.size() / page.entries.size(), 32));
        metrics.reserve(2 * expected * std::min<std::size_t>(page.metrics.size() / page.entries.size(), 8));
    }
    entries.append(page.entries);
    settingIds.append(page.settingIds);
    settings.append(page.settings);
    messages.append(page.messages);
    metrics.append(page.metrics);
    fields.append(page.fields);
    fieldsOfTasks.append(page.fieldsOfTasks);
}

} // namespace tw
