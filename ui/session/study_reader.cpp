#include "ui/session/study_reader.h"

#include "engine/study/evaluations.h"
#include "engine/study/precision_tables.h"
#include "engine/workloads/staleness.h"
#include "ui/session/run_status.h"

#include <QElapsedTimer>

#include <algorithm>
#include <set>

namespace tw::ui {
namespace {

/// As many as the views take in without a pause that the user would notice.
constexpr int pageSize = 25'000;

} // namespace

StudyReader::StudyReader(std::filesystem::path file, Choice choice)
    : file_(std::move(file)), choice_(std::move(choice)) {}

/// A run warns of each trial that fails on being repeated, so the trials are counted only after a new warning.
bool StudyReader::hasLateFailures(const std::vector<Run>& runs) {
    return !std::ranges::equal(runs, runs_, {}, &Run::warnings, &Run::warnings) && trials_->isOutdated(*study_);
}

void StudyReader::startOverIfNeeded(StudyUpdate& update) {
    const RunConditions conditions = choice_(update.runs).value_or(preferred_);
    const std::vector<Run> runs = latestFirst(update.runs);
    const auto latest = std::ranges::find(runs, conditions, &Run::conditions);
    const std::int64_t workloadId = latest == runs.end() ? 0 : latest->workload;
    const std::optional<PrecisionGoal> goalBefore = goalOf(workload_);
    if (std::exchange(workloadId_, workloadId) != workloadId) {
        workload_ = workloadId == 0 ? WorkloadRecord() : study_->workload(workloadId);
    }
    const std::vector<Task> allTasks = study_->tasks();
    if (trials_ && conditions == conditions_ && allTasks_ == allTasks && goalOf(workload_) == goalBefore &&
        !hasLateFailures(update.runs)) {
        return;
    }
    allTasks_ = allTasks;
    update.tasks = study_->taskList(conditions);
    update.conditions = conditions;
    tasks_ = update.tasks->tasks;
    conditions_ = conditions;
    trials_.emplace(tasks_, conditions);
    lastSpan_ = lastEvaluation_ = 0;
    lastSeen_ = {};
    update.workload = workload_;
}

void StudyReader::readStaleness(StudyUpdate& update) {
    // The user may be editing the kernel beside the window. While it is being timed, its files are left alone.
    const bool runsChanged = !std::ranges::equal(update.runs, runs_, {}, &Run::state, &Run::state);
    if (runsChanged || (staleUntil_.hasExpired() && !isHeld(update.live))) {
        QElapsedTimer reading;
        reading.start();
        const Staleness staleness(*study_);
        const std::vector<RunConditions> preferred = staleness.preferred(update.runs);
        preferred_ = preferred.empty() ? RunConditions() : preferred.front();
        stale_.clear();
        for (const Run& run : update.runs) {
            if (const std::string reason = staleness.reasonFor({.run = run.id}); !reason.empty()) {
                stale_[run.id] = capitalised(qtText(reason));
            }
        }
        winnerRuledOut_ = std::ranges::any_of(study_->tasks(), [&](const Task& task) {
            const std::optional<Best> best = task.isOperator() ? std::nullopt : study_->best(task, preferred_);
            return best && !stale_.contains(best->trial.run) && !staleness.reasonFor(best->trial).empty();
        });
        // Soon enough for a user who saves and switches windows, unless large data files make it costly.
        staleUntil_.setRemainingTime(std::max<qint64>(1000, 20 * reading.elapsed()));
    }
    update.stale = stale_;
    update.winnerRuledOut = winnerRuledOut_;
}

StudyUpdate StudyReader::readNews() {
    const std::scoped_lock lock(mutex_);
    const Study& study = study_ && !study_->isCopy() ? *study_ : study_.emplace(file_);
    // A run that is seen to be over has its last state and all of its trials in what is read next.
    StudyUpdate update{.live = liveRunOf(study)};
    update.runs = study.runs();
    readStaleness(update);
    startOverIfNeeded(update);
    runs_ = update.runs;
    update.mixes = mixResultsOf(study, workload_);
    update.evaluations = newEvaluations(study, lastEvaluation_);
    update.spans = workerSpans(study, lastSpan_);
    lastSpan_ = update.spans.empty() ? lastSpan_ : update.spans.back().id;
    update.unread = trials_->readNews(study, pageSize);
    update.trials = trials_->take();
    const std::set<std::string> touched = tasksWithNews(study, lastSeen_);
    for (const Task& task : tasks_) {
        if (auto best = touched.contains(task.id) ? study.best(task, conditions_) : std::nullopt) {
            update.bests.push_back(std::move(*best));
        }
    }
    return update;
}

} // namespace tw::ui
