#include "ui/models/study_data.h"

#include "engine/tuning/progress.h"

#include <algorithm>

namespace tw::ui {
namespace {

double workOf(const Task& task) {
    return static_cast<double>(task.flop.value_or(0)) * static_cast<double>(task.count);
}

} // namespace

bool usesShortcut(const Config& config) {
    return std::any_of(config.begin(), config.end(), [](const auto& knob) {
        return knob.first == "algorithm" &&
               (textOf(knob.second).starts_with("winograd") || textOf(knob.second).starts_with("strassen"));
    });
}

TrialEntry entryOf(const Trial& trial, const Task& task, int taskIndex) {
    const QString config = qtText(textOf(trial.config));
    return {.id = trial.id,
            .run = trial.run,
            .task = taskIndex,
            .status = trial.outcome.status,
            .baseline = trial.baseline,
            .shortcut = usesShortcut(trial.config),
            .seconds = trial.seconds,
            .gflops = gflopsOf(task.flop, trial.seconds),
            .details = trial.outcome.ok() ? config : qtText(trial.outcome.message) + ' ' + config};
}

void StudyData::apply(StudyUpdate update) {
    runs_ = std::move(update.runs);
    if (update.tasks) {
        emit aboutToReset();
        workload_ = std::move(update.workload);
        conditions_ = std::move(update.conditions);
        reset(*update.tasks);
        emit wasReset();
    } else if (update.trials.empty() && update.bests.empty()) {
        return;
    }

    const int first = static_cast<int>(trials_.size());
    for (TrialEntry& trial : update.trials) {
        TaskEntry& task = tasks_.at(trial.task);
        task.trials.push_back(static_cast<int>(trials_.size()));
        task.failures += trial.status == Status::Ok ? 0 : 1;
        trial.number = static_cast<int>(task.trials.size());
        ++trialsByRun_[trial.run];
        trials_.push_back(std::move(trial));
    }
    for (const Best& best : update.bests) {
        for (TaskEntry& task : tasks_) {
            if (task.task.id == best.task.id) {
                task.best = best;
            }
        }
    }
    sumUp();
    if (!update.trials.empty()) {
        emit trialsAdded(first);
    }
    emit changed();
}

void StudyData::reset(const TaskList& list) {
    tasks_.clear();
    trials_.clear();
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
    total_ = {};
    std::vector<Task> tasks;
    std::vector<Best> bests;
    for (const TaskEntry& task : tasks_) {
        total_.flop += workOf(task.task);
        total_.failures += task.failures;
        tasks.push_back(task.task);
        if (task.best) {
            bests.push_back(*task.best);
            ++total_.tasksWithResult;
            total_.tasksVerified += task.best->verdict ? 1 : 0;
        }
    }
    if (const auto estimate = bests.empty() ? std::nullopt : estimateOf(tasks, bests)) {
        total_.seconds = estimate->seconds;
        total_.baselineSeconds = estimate->baselineSeconds;
    }
}

int StudyData::indexOfTrial(std::int64_t id) const {
    const auto found =
        std::partition_point(trials_.begin(), trials_.end(), [id](const TrialEntry& trial) { return trial.id < id; });
    return found != trials_.end() && found->id == id ? static_cast<int>(found - trials_.begin()) : -1;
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
