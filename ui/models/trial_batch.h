#pragma once

#include "engine/study/trial_rows.h"
#include "engine/trial/task.h"

#include <QString>

#include <unordered_map>

// Trials in a form of which a million fit in memory: each distinct setting and message is kept once.
namespace tw::ui {

/// One knob with one value.
struct Setting {
    std::string knob;
    KnobValue value;
    /// Such as "unroll=4".
    QString text;
};

/// What plots and tables need of a trial. StudyData has its config and message, and the study has the rest.
struct TrialEntry {
    std::int64_t id = 0;
    std::int64_t run = 0;
    /// Known for every successful trial, and GFLOPS too if its task has a FLOP count.
    std::optional<double> seconds;
    std::optional<double> gflops;
    /// Seconds of tuning up to its end, without the time between runs.
    float elapsed = 0;
    /// Positions in StudyData::tasks(), and among that task's trials from 1.
    int task = 0;
    int number = 0;
    Status status = Status::Ok;
    /// Where StudyData keeps its message and its settings.
    std::uint32_t message = 0;
    std::uint32_t firstSetting = 0;
    std::uint16_t settingCount = 0;
    bool baseline = false;
    /// Whether its algorithm does fewer multiplications than its GFLOPS count.
    bool shortcut = false;
};

/// Trials to append to a StudyData, with the settings and messages that no earlier batch had.
struct TrialBatch {
    std::vector<TrialEntry> entries;
    std::vector<std::uint32_t> settingIds;
    std::vector<Setting> newSettings;
    std::vector<QString> newMessages;
};

bool usesShortcut(const Config& config);

/// Makes the successive batches of one StudyData. It may work on any one thread.
class TrialPacker {
public:
    void add(const ScannedTrial& row, const Task& task, int taskIndex);
    /// All that was added since the last call.
    TrialBatch take();

private:
    struct TextHash {
        using is_transparent = void; // NOLINT(readability-identifier-naming): the standard library's name.
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };
    using Ids = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

    std::optional<std::uint32_t> settingId(std::string_view member);
    std::uint32_t messageId(std::string_view message);
    float elapsedAt(const ScannedTrial& row);

    TrialBatch batch_;
    Ids settings_;
    Ids messages_;
    std::vector<bool> shortcuts_;
    std::vector<std::string_view> members_;
    std::uint32_t settingsUsed_ = 0;

    std::int64_t lastRun_ = 0;
    double lastFinishedAt_ = 0;
    double elapsed_ = 0;
};

} // namespace tw::ui
