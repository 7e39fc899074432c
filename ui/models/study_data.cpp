#include "ui/models/study_data.h"

#include "engine/base/text.h"
#include "engine/results/overall_gain.h"
#include "engine/tuning/steering/progress.h"

#include <algorithm>
#include <iterator>

namespace tw::ui {
namespace {

double workOf(const Task& task) {
    return static_cast<double>(task.flop.value_or(0)) * static_cast<double>(task.count);
}

bool steeredAlike(const TaskProgress& one, const TaskProgress& other) {
    return one.skipped == other.skipped && one.favoured == other.favoured && one.pins == other.pins &&
           one.edits.excluded == other.edits.excluded;
}

} // namespace

void StudyData::apply(StudyUpdate update) {
    runs_ = std::move(update.runs);
    latestRun_ = tw::latestRun(runs_);
    const bool readingEnded = std::exchange(unread_, update.unread) > 0 && unread_ == 0;
    if (update.tasks) {
        emit aboutToReset();
        workload_ = std::move(update.workload);
        conditions_ = std::move(update.conditions);
        reset(*update.tasks);
        emit wasReset();
    }
    if (mixes_ != update.mixes) {
        mixes_ = std::move(update.mixes);
        emit mixesChanged();
    }
    const bool steered = follow(update);
    if (update.tasks || steered || readingEnded || !update.trials.entries.empty() || !update.bests.empty()) {
        const int first = static_cast<int>(trials().size());
        int position = first;
        for (const TrialEntry& trial : update.trials.entries) {
            TaskEntry& task = tasks_.at(trial.task);
            task.baseline = trial.baseline ? position : task.baseline;
            task.trials.push_back(position++);
            task.failures += trial.status == Status::Ok ? 0 : 1;
            ++trialsByRun_[trial.run];
        }
        trials_.append(update.trials, unread_);
        for (const Best& best : update.bests) {
            if (const int task = indexOfTask(best.task.id); task >= 0) {
                tasks_[task].best = best;
            }
        }
        sumUp();
        if (first < position) {
            emit trialsAdded(first);
        }
        emit changed();
    }
    emit liveChanged();
}

bool StudyData::follow(StudyUpdate& update) {
    constexpr std::ptrdiff_t mostSpans = 20'000;
    live_ = std::move(update.live);
    std::ranges::move(update.spans, std::back_inserter(spans_));
    spans_.erase(spans_.begin(), spans_.end() - std::min(std::ssize(spans_), mostSpans));

    winnerRuledOut_ = update.winnerRuledOut;
    bool news = std::exchange(stale_, update.stale) != update.stale || !update.evaluations.empty();
    std::ranges::move(update.evaluations, std::back_inserter(evaluations_));
    std::optional<Peak> peak;
    for (const Run& run : runs_) {
        peak = run.conditions == conditions_ && peakOf(run) ? peakOf(run) : peak;
    }
    news = std::exchange(peak_, peak).value_or(Peak()).gflops != peak.value_or(Peak()).gflops || news;
    news = news || total_.otherLayersSeconds != otherLayersSecondsOf(runs_, conditions_);
    const std::vector<TaskProgress>& published = live_.progress.tasks;
    for (TaskEntry& task : tasks_) {
        const auto found = std::ranges::find(published, task.task.id, &TaskProgress::id);
        const TaskProgress now = live_.canBeSteered() && found != published.end() ? *found : TaskProgress();
        news = !steeredAlike(std::exchange(task.steering, now), now) || news;
    }
    return news;
}

void StudyData::reset(const TaskList& list) {
    tasks_.clear();
    trials_ = PackedTrials();
    spans_.clear();
    evaluations_.clear();
    peak_.reset();
    trialsByRun_.clear();
    skipped_ = list.skipped;
    for (const Task& task : list.tasks) {
        tasks_.push_back({.task = task, .name = taskName(task)});
    }
    sumUp();
    for (TaskEntry& task : tasks_) {
        task.share = total_.flop > 0 ? workOf(task.task) / total_.flop : 0;
    }
}

void StudyData::sumUp() {
    total_ = {.otherLayersSeconds = otherLayersSecondsOf(runs_, conditions_)};
    winnersKey_ = workload_.kind == modelKind ? winnersKeyOf(bests()) : "";
    for (const TaskEntry& task : tasks_) {
        total_.flop += workOf(task.task);
        total_.failures += task.failures;
        total_.tasksWithResult += task.best ? 1 : 0;
        total_.tasksVerified += task.best && task.best->lead().verified ? 1 : 0;
    }
    if (const auto estimate = estimateOf(shares(), total_.otherLayersSeconds);
        estimate && tw::timesAddUp(transformed(tasks_, &TaskEntry::task))) {
        total_.seconds = estimate->seconds;
        total_.baselineSeconds = estimate->baselineSeconds;
    }
}

std::vector<Share> StudyData::shares() const {
    return transformed(tasks_, [](const TaskEntry& task) {
        return Share{task.task.count, task.best ? &task.best->standing : nullptr};
    });
}

const Evaluation* StudyData::measuredWhole() const {
    const Evaluation* latest = evaluation();
    return latest != nullptr && latest->winnersKey == winnersKey_ ? latest : nullptr;
}

std::vector<Best> StudyData::bests() const {
    std::vector<Best> bests;
    for (const TaskEntry& task : tasks_) {
        if (task.best) {
            bests.push_back(*task.best);
        }
    }
    return bests;
}

std::vector<std::string> StudyData::warnings() const {
    std::vector<Run> shown = runs_;
    std::erase_if(shown, [this](const Run& run) { return run.conditions != conditions_; });
    return warningsAbout(bests(), shown);
}

bool StudyData::countsFlop() const {
    return std::ranges::all_of(tasks_, [](const TaskEntry& task) { return task.task.flop.has_value(); });
}

QString StudyData::staleReason(const TrialEntry& trial) const {
    const auto found = stale_.find(trial.run);
    return found == stale_.end() ? QString() : found->second;
}

int StudyData::indexOfTask(std::string_view id) const {
    const auto found = std::ranges::find_if(tasks_, [id](const TaskEntry& task) { return task.task.id == id; });
    return found == tasks_.end() ? -1 : static_cast<int>(found - tasks_.begin());
}

int StudyData::indexUpTo(std::int64_t id) const {
    return static_cast<int>(std::ranges::upper_bound(trials(), id, {}, &TrialEntry::id) - trials().begin()) - 1;
}

int StudyData::indexOfTrial(std::int64_t id) const {
    const int index = indexUpTo(id);
    return index >= 0 && trials()[index].id == id ? index : -1;
}

int StudyData::indexOfBest(int task) const {
    return task >= 0 && tasks_[task].best ? indexOfTrial(tasks_[task].best->trial.id) : -1;
}

bool StudyData::isBest(const TrialEntry& trial) const {
    const std::optional<Best>& best = tasks_[trial.task].best;
    return best && best->trial.id == trial.id;
}

std::int64_t StudyData::trialsOfRun(std::int64_t run) const {
    const auto found = trialsByRun_.find(run);
    return found == trialsByRun_.end() ? 0 : found->second;
}

} // namespace tw::ui
