#include "ui/models/trial_batch.h"

#include "engine/base/text.h"
#include "ui/common/format.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::ui {
bool usesShortcut(const Config& config) {
    return std::any_of(config.begin(), config.end(), [](const auto& knob) {
        return knob.first == "algorithm" &&
               (textOf(knob.second).starts_with("winograd") || textOf(knob.second).starts_with("strassen"));
    });
}

void TrialPacker::add(const ScannedTrial& row, const Task& task, int taskIndex) {
    const bool timed = row.status == Status::Ok && row.seconds && *row.seconds > 0 && std::isfinite(*row.seconds);
    const std::optional<double> seconds = timed ? row.seconds : std::nullopt;
    TrialEntry entry{.id = row.id,
                     .run = row.run,
                     .seconds = seconds,
                     .gflops = gflopsOf(task.flop, seconds),
                     .elapsed = elapsedAt(row),
                     .task = taskIndex,
                     .status = row.status,
                     .message = messageId(row.message),
                     .firstSetting = settingsUsed_,
                     .baseline = row.baseline};
    splitConfig(row.config, members_);
    members_.resize(std::min<std::size_t>(members_.size(), std::numeric_limits<std::uint16_t>::max()));
    for (const std::string_view member : members_) {
        if (const auto id = settingId(member)) {
            batch_.settingIds.push_back(*id);
            entry.shortcut = entry.shortcut || shortcuts_[*id];
            ++entry.settingCount;
        }
    }
    settingsUsed_ += entry.settingCount;
    batch_.entries.push_back(entry);
}

TrialBatch TrialPacker::take() {
    return std::exchange(batch_, {});
}

std::optional<std::uint32_t> TrialPacker::settingId(std::string_view member) {
    if (const auto known = settings_.find(member); known != settings_.end()) {
        return known->second;
    }
    const Config config = configOf(concat('{', member, '}'));
    if (config.size() != 1) {
        return std::nullopt;
    }
    batch_.newSettings.push_back({config.front().first, config.front().second, qtText(textOf(config))});
    shortcuts_.push_back(usesShortcut(config));
    return settings_.emplace(member, static_cast<std::uint32_t>(settings_.size())).first->second;
}

std::uint32_t TrialPacker::messageId(std::string_view message) {
    if (const auto known = messages_.find(message); known != messages_.end()) {
        return known->second;
    }
    batch_.newMessages.push_back(qtText(message));
    return messages_.emplace(message, static_cast<std::uint32_t>(messages_.size())).first->second;
}

float TrialPacker::elapsedAt(const ScannedTrial& row) {
    // A clock that was set back, or a log without times, adds nothing.
    const double gap = row.finishedAt - std::exchange(lastFinishedAt_, row.finishedAt);
    constexpr double longestGap = 24 * 3600;
    if (std::exchange(lastRun_, row.run) == row.run && gap > 0 && gap < longestGap) {
        elapsed_ += gap;
    }
    return static_cast<float>(elapsed_);
}

} // namespace tw::ui
