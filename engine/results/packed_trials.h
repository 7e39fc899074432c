#pragma once

#include "engine/results/growing_list.h"
#include "engine/trial/trial.h"

#include <span>

// Trials in a form of which a million fit in memory: each distinct setting and message is kept once.
namespace tw {

/// A knob, or a number that was recorded beside the time: an imported log's own, or the fact `same_as`.
struct TrialField {
    std::string name;
    bool isMetric = false;
};

struct TrialMetric {
    std::uint32_t field = 0;
    double value = 0;
};

/// One knob with one value.
struct Setting {
    std::string knob;
    KnobValue value;
    /// Such as "unroll=4".
    std::string text;
    std::uint32_t field = 0;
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
    /// Where its message, its settings and its metrics are kept.
    std::uint32_t message = 0;
    std::uint32_t firstSetting = 0;
    std::uint32_t firstMetric = 0;
    std::uint16_t settingCount = 0;
    std::uint16_t metricCount = 0;
    bool baseline = false;
    /// Whether its algorithm does fewer multiplications than its GFLOPS count.
    bool shortcut = false;
};

bool usesShortcut(const Config& config);

/// A copy costs nothing, and another thread may read it while the original grows.
struct PackedTrials {
    /// In the order tried.
    GrowingList<TrialEntry> entries;
    GrowingList<std::uint32_t> settingIds;
    GrowingList<Setting> settings;
    /// That of a success is empty.
    GrowingList<std::string> messages;
    GrowingList<TrialMetric> metrics;
    /// In the order of their first appearance.
    GrowingList<TrialField> fields;
    /// Each task with each field that one of its trials has.
    GrowingList<std::pair<int, std::uint32_t>> fieldsOfTasks;

    /// Positions in `settings`, in the order of the knobs.
    std::span<const std::uint32_t> settingsOf(const TrialEntry& trial) const {
        return {settingIds.data() + trial.firstSetting, trial.settingCount};
    }
    Config configOf(const TrialEntry& trial) const;
    /// Null if the trial lacks that knob.
    const Setting* settingOf(const TrialEntry& trial, std::uint32_t field) const;
    std::optional<double> metricOf(const TrialEntry& trial, std::uint32_t field) const;

    /// Adds the next page from the same reader, after which about so many trials are still to come.
    void append(const PackedTrials& page, std::int64_t unread = 0);
};

} // namespace tw
