#pragma once

#include "engine/study/trial_reader.h"
#include "ui/models/study_data.h"

#include <QDeadlineTimer>

#include <mutex>

namespace tw::ui {

/// Reads what is new in a study, whoever is tuning it. It blocks and throws, so it is called in the background.
class StudyReader {
public:
    /// Picks the conditions to show from the study's runs. Where it picks none, they are those that an export prefers.
    using Choice = std::function<std::optional<RunConditions>(const std::vector<Run>&)>;

    StudyReader(std::filesystem::path file, Choice choice);

    const std::filesystem::path& file() const { return file_; }

    /// A large study takes several calls.
    StudyUpdate readNews();

private:
    bool hasLateFailures(const std::vector<Run>& runs);
    void startOverIfNeeded(StudyUpdate& update);
    void readStaleness(StudyUpdate& update);

    const std::filesystem::path file_;
    const Choice choice_;

    std::mutex mutex_;
    std::optional<Study> study_;
    std::optional<TrialReader> trials_;
    /// Of the latest run under the conditions.
    std::int64_t workloadId_ = 0;
    WorkloadRecord workload_;
    /// The study's, and those of them that are shown.
    std::vector<Task> allTasks_, tasks_;
    RunConditions conditions_;
    RunConditions preferred_;
    std::vector<Run> runs_;
    std::int64_t lastSpan_ = 0, lastEvaluation_ = 0;
    LastSeen lastSeen_;
    StaleReasons stale_;
    bool winnerRuledOut_ = false;
    QDeadlineTimer staleUntil_;
};

} // namespace tw::ui
