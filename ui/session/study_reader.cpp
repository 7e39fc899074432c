#include "ui/session/study_reader.h"

#include "engine/workloads/source/staleness.h"

#include <algorithm>
#include <set>

namespace tw::ui {
namespace {

/// As many as the views take in without a pause that the user would notice.
constexpr int pageSize = 25'000;

} // namespace

StudyReader::StudyReader(std::filesystem::path file, Choice choice)
    : file_(std::move(file)), choice_(std::move(choice)) {}

Study& StudyReader::study() {
    return study_ ? *study_ : study_.emplace(file_);
}

/// A run warns of each trial that fails on being repeated, so the trials are counted only after a new warning.
bool StudyReader::hasLateFailures(const std::vector<Run>& runs) {
    std::size_t warnings = 0;
    for (const Run& run : runs) {
        warnings += run.warnings.size();
    }
    return std::exchange(warnings_, warnings) != warnings && failureCount(study(), lastTrial_) != failures_;
}

void StudyReader::startOverIfNeeded(StudyUpdate& update, bool regardless) {
    const RunConditions conditions = choice_(update.runs).value_or(preferred_);
    if (!regardless && tasks_ == study().tasks() && conditions == conditions_) {
        return;
    }
    update.tasks = study().taskList();
    update.conditions = conditions;
    tasks_ = update.tasks->tasks;
    conditions_ = conditions;
    lastTrial_ = 0;
    lastSpan_ = 0;
    lastSeen_ = {};
    failures_ = 0;
    packer_ = {};
    const std::vector<Run> runs = latestFirst(update.runs);
    if (const auto latest = std::ranges::find(runs, conditions, &Run::conditions); latest != runs.end()) {
        update.workload = study().workload(latest->workload);
    }
}

void StudyReader::readPage(StudyUpdate& update) {
    std::map<std::int64_t, bool> runIsShown;
    for (const Run& run : update.runs) {
        runIsShown[run.id] = run.conditions == conditions_;
    }
    const std::int64_t lastRun = update.runs.empty() ? 0 : update.runs.back().id;
    std::map<std::string, int, std::less<>> taskIndexes;
    for (int index = 0; index < std::ssize(*tasks_); ++index) {
        taskIndexes[(*tasks_)[index].id] = index;
    }
    int rows = 0;
    scanTrials(study(), lastTrial_, [&](const ScannedTrial& row) {
        if (row.run > lastRun) {
            return false; // Its run began after we read the runs. The next call takes it.
        }
        lastTrial_ = row.id;
        failures_ += row.status == Status::Ok ? 0 : 1;
        if (const auto task = taskIndexes.find(row.task); runIsShown[row.run] && task != taskIndexes.end()) {
            packer_.add(row, (*tasks_)[task->second], task->second);
        }
        return ++rows < pageSize;
    });
    update.trials = packer_.take();
    update.unread = rows < pageSize ? 0 : std::max<std::int64_t>(lastTrialId(study()) - lastTrial_, 0);
}

void StudyReader::readLiveRun(StudyUpdate& update) {
    update.spans = workerSpans(study(), lastSpan_);
    lastSpan_ = update.spans.empty() ? lastSpan_ : update.spans.back().id;
    for (const Run& run : update.runs) {
        if (run.conditions == conditions_) {
            const std::optional<Peak> peak = peakOf(run);
            update.peak = peak ? peak : update.peak;
        }
    }
}

void StudyReader::readStaleness(StudyUpdate& update, bool runsChanged) {
    // The user may be editing the kernel beside the window. While it is being timed, its files are left alone.
    if (runsChanged || (staleUntil_.hasExpired() && !update.beingTuned)) {
        staleUntil_.setRemainingTime(std::chrono::seconds(4));
        const Staleness staleness(study());
        const std::vector<RunConditions> preferred = staleness.preferred(update.runs);
        preferred_ = preferred.empty() ? RunConditions() : preferred.front();
        stale_.clear();
        for (const Run& run : update.runs) {
            if (const std::string reason = staleness.reasonFor({.run = run.id}); !reason.empty()) {
                stale_[run.id] = capitalised(qtText(reason));
            }
        }
    }
    update.stale = stale_;
}

StudyUpdate StudyReader::readNews() {
    const std::scoped_lock lock(mutex_);
    // In this order, a run that is seen to be over has its last state and all of its trials in what is read next.
    StudyUpdate update{.live = liveRunOf(study())};
    update.beingTuned = update.live.state != LiveRun::State::Idle && update.live.state != LiveRun::State::Dead;
    update.runs = study().runs();
    std::vector<RunState> runStates;
    runStates.reserve(update.runs.size());
    for (const Run& run : update.runs) {
        runStates.push_back(run.state);
    }
    readStaleness(update, std::exchange(runStates_, runStates) != runStates);
    startOverIfNeeded(update, hasLateFailures(update.runs));
    readLiveRun(update);
    readPage(update);
    const std::set<std::string> touched = tasksWithNews(study(), lastSeen_);
    for (const Task& task : *tasks_) {
        if (auto best = touched.contains(task.id) ? study().best(task, conditions_) : std::nullopt) {
            update.bests.push_back(std::move(*best));
        }
    }
    return update;
}

} // namespace tw::ui
