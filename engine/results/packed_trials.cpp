#include "engine/results/packed_trials.h"

#include "engine/base/text.h"

#include <algorithm>
#include <iterator>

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

void PackedTrials::append(PackedTrials page, std::int64_t unread) {
    if (entries.empty() && !page.entries.empty()) {
        // Growing would copy a large study while the user waits. Room that is never used costs no memory.
        constexpr std::size_t mostReserved = 4'000'000;
        const std::size_t expected = std::min(page.entries.size() + static_cast<std::size_t>(unread), mostReserved);
        entries.reserve(2 * expected);
        settingIds.reserve(2 * expected * std::min<std::size_t>(page.settingIds.size() / page.entries.size(), 32));
    }
    entries.insert(entries.end(), page.entries.begin(), page.entries.end());
    settingIds.insert(settingIds.end(), page.settingIds.begin(), page.settingIds.end());
    std::ranges::move(page.settings, std::back_inserter(settings));
    std::ranges::move(page.messages, std::back_inserter(messages));
}

} // namespace tw
