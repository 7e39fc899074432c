#include "ui/session/study_reader.h"

#include "engine/kernels/staleness.h"

#include <algorithm>
#include <set>

namespace tw::ui {
namespace {

/// As many as the views take in without a pause that the user would notice.
constexpr int pageSize = 25'000;

} // namespace

StudyReader::StudyReader(std::filesystem::path file, std::optional<RunConditions> conditions)
    : file_(std::move(file)), chosen_(std::move(conditions)) {}

Study& StudyReader::study() {
    return study_ ? *study_ : study_.emplace(file_);
}

void StudyReader::startOverIfNeeded(StudyUpdate& update) {
    TaskList list = study().taskList();
    const RunConditions conditions =
        chosen_.value_or(update.runs.empty() ? RunConditions() : update.runs.back().conditions);
    if (tasks_ == list.tasks && conditions == conditions_) {
        return;
    }
    tasks_ = list.tasks;
    conditions_ = conditions;
    lastTrial_ = 0;
    lastSpan_ = 0;
    lastEstimate_ = 0;
    packer_ = {};
    update.tasks = std::move(list);
    update.conditions = conditions;
    if (!update.runs.empty()) {
        const auto latest = std::find_if(update.runs.rbegin(), update.runs.rend(),
                                         [&](const Run& run) { return run.conditions == conditions; });
        update.workload =
            study().workload(latest == update.runs.rend() ? update.runs.back().workload : latest->workload);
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
    update.estimates = estimateHistory(study(), lastEstimate_);
    lastEstimate_ = update.estimates.empty() ? lastEstimate_ : update.estimates.back().id;
    for (const Run& run : update.runs) {
        if (run.conditions == conditions_) {
            const std::optional<Peak> peak = peakOf(run);
            update.peak = peak ? peak : update.peak;
            update.otherLayersSeconds = otherLayersSecondsOf(run);
        }
    }
}

void StudyReader::readStaleness(StudyUpdate& update, bool runsChanged) {
    // The user may be editing the kernel beside the window. While it is being timed, its files are left alone.
    if (runsChanged || (staleUntil_.hasExpired() && !update.beingTuned)) {
        staleUntil_.setRemainingTime(std::chrono::seconds(4));
        const Staleness staleness(study());
        stale_.clear();
        for (const Run& run : update.runs) {
            if (const std::string reason = staleness.reasonFor({.run = run.id}); !reason.empty()) {
                stale_[run.id] = capitalised(qtText(reason));
            }
        }
    }
    update.stale = stale_;
}

StudyUpdate StudyReader::readNews(bool allBests) {
    const std::scoped_lock lock(mutex_);
    // In this order, a run that is seen to be over has its last state and all of its trials in what is read next.
    StudyUpdate update{.live = liveRunOf(study())};
    update.beingTuned = update.live.state != LiveRun::State::Idle && update.live.state != LiveRun::State::Dead;
    update.runs = study().runs();
    if (!tasks_ || update.runs.size() != runStates_.size() || study().tasks() != *tasks_) {
        startOverIfNeeded(update);
    }
    std::vector<RunState> runStates;
    runStates.reserve(update.runs.size());
    for (const Run& run : update.runs) {
        runStates.push_back(run.state);
    }
    const bool runsChanged = std::exchange(runStates_, runStates) != runStates || update.tasks;
    allBests = allBests || runsChanged;

    readLiveRun(update);
    readStaleness(update, runsChanged);
    readPage(update);
    std::set<int> touched;
    for (const TrialEntry& trial : update.trials.entries) {
        touched.insert(trial.task);
    }
    for (int index = 0; index < std::ssize(*tasks_); ++index) {
        if (allBests || touched.contains(index)) {
            if (auto best = study().best((*tasks_)[index], conditions_)) {
                update.bests.push_back(std::move(*best));
            }
        }
    }
    return update;
}

} // namespace tw::ui
