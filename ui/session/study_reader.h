#pragma once

#include "engine/store/study.h"
#include "ui/models/study_data.h"

#include <QDeadlineTimer>

#include <mutex>

namespace tw::ui {

/// Reads what is new in a study, whoever is tuning it. It blocks and throws, so it is called in the background.
class StudyReader {
public:
    /// Keeps to the trials under these conditions, or else under those of the latest run.
    StudyReader(std::filesystem::path file, std::optional<RunConditions> conditions);

    const std::filesystem::path& file() const { return file_; }

    /// A large study takes several calls. `allBests` rereads the winners of tasks without new trials too, as a verdict
    /// requires.
    StudyUpdate readNews(bool allBests);

private:
    Study& study();
    void startOverIfNeeded(StudyUpdate& update);
    void readPage(StudyUpdate& update);
    void readLiveRun(StudyUpdate& update);
    void readStaleness(StudyUpdate& update, bool runsChanged);

    const std::filesystem::path file_;
    const std::optional<RunConditions> chosen_;

    std::mutex mutex_;
    std::optional<Study> study_;
    std::optional<std::vector<Task>> tasks_;
    RunConditions conditions_;
    std::vector<RunState> runStates_;
    std::int64_t lastTrial_ = 0;
    std::int64_t lastSpan_ = 0;
    std::int64_t lastEstimate_ = 0;
    TrialPacker packer_;
    StaleReasons stale_;
    QDeadlineTimer staleUntil_;
};

} // namespace tw::ui
