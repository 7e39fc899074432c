#pragma once

#include "engine/trial/trial.h"

#include <span>

// Trials in a form of which a million fit in memory: each distinct setting and message is kept once.
namespace tw {

/// One knob with one value.
struct Setting {
    std::string knob;
    KnobValue value;
    /// Such as "unroll=4".
    std::string text;
};

/// What plots and tables need of a trial. PackedTrials has its config and message, and the study has the rest.
struct TrialEntry {
    std::int64_t id = 0;
    std::int64_t run = 0;
    /// Known for every successful trial.
    std::optional<double> seconds;
    /// Unix time; zero where a log did not record it.
    double finishedAt = 0;
    /// Seconds of tuning up to its end, without the time between runs.
    float elapsed = 0;
    /// Positions among the tasks, and among that task's trials from 1.
    int task = 0;
    int number = 0;
    Status status = Status::Ok;
    /// Where its message and its settings are kept.
    std::uint32_t message = 0;
    std::uint32_t firstSetting = 0;
    std::uint16_t settingCount = 0;
    bool baseline = false;
    /// Whether its algorithm does fewer multiplications than its GFLOPS count.
    bool shortcut = false;
};

bool usesShortcut(const Config& config);

struct PackedTrials {
    /// In the order tried.
    std::vector<TrialEntry> entries;
    std::vector<std::uint32_t> settingIds;
    std::vector<Setting> settings;
    /// That of a success is empty.
    std::vector<std::string> messages;

    /// Positions in `settings`, in the order of the knobs.
    std::span<const std::uint32_t> settingsOf(const TrialEntry& trial) const {
        return {settingIds.data() + trial.firstSetting, trial.settingCount};
    }
    Config configOf(const TrialEntry& trial) const;

    /// Adds the next page from the same reader, after which about so many trials are still to come.
    void append(PackedTrials page, std::int64_t unread = 0);
};

} // namespace tw
