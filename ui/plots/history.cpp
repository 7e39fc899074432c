#include "ui/plots/history.h"

#include <algorithm>

namespace tw::ui {

History::History(const StudyData& data, const Selection& selection, bool xIsTime) : byTime(xIsTime) {
    showsTime = selection.task() == Selection::none ? !data.countsFlop() : !data.tasks()[selection.task()].task.flop;
    extend(data, selection);
}

bool History::Sum::offer(int task, double part) {
    const auto [known, isNew] = parts.try_emplace(task, part);
    if (!isNew && part >= known->second) {
        return false;
    }
    seconds += isNew ? part : part - known->second;
    known->second = part;
    return true;
}

void History::include(double y) {
    lowest = highest == 0 ? static_cast<float>(y) : std::min(lowest, static_cast<float>(y));
    highest = std::max(highest, static_cast<float>(y));
}

void History::addFailure(PlotPoint point, Status status, bool accepted) {
    const auto lane = std::ranges::find(failureKinds, status) - failureKinds.begin();
    if (lane == std::ssize(failureKinds)) {
        failureKinds.push_back(status);
    }
    if (accepted) {
        failures.push_back({point.x, static_cast<float>(lane), point.trial, Mark::Failure});
    }
}

void History::extendLines(const StudyData& data, PlotPoint point, bool allTasks) {
    const TrialEntry& trial = data.trials()[point.trial];
    const Task& task = data.tasks()[trial.task].task;
    const std::size_t taskCount = allTasks ? data.tasks().size() : 1;
    const double part = trial.seconds.value_or(0) * static_cast<double>(allTasks ? task.count : 1);
    const double flop = allTasks ? data.total().flop : static_cast<double>(task.flop.value_or(0));
    const auto heightOf = [&](const Sum& sum) { return showsTime ? sum.seconds : flop / sum.seconds / 1e9; };
    if (bestSum_.offer(trial.task, part) && bestSum_.parts.size() == taskCount) {
        point.y = static_cast<float>(heightOf(bestSum_));
        best.push_back(point);
        include(point.y);
    }
    if (trial.baseline && baselineSum_.offer(trial.task, part) && baselineSum_.parts.size() == taskCount) {
        baseline = heightOf(baselineSum_);
        include(*baseline);
    }
}

bool History::extend(const StudyData& data, const Selection& selection) {
    const int before = length;
    const int task = selection.task();
    for (; seen_ < data.trials().size(); ++seen_) {
        const TrialEntry& trial = data.trials()[seen_];
        if (task != Selection::none && trial.task != task) {
            continue;
        }
        ++length;
        lastX = byTime ? trial.elapsed : static_cast<float>(length);
        const std::optional<double>& y = showsTime ? trial.seconds : trial.gflops;
        const PlotPoint point{lastX, static_cast<float>(y.value_or(0)), static_cast<int>(seen_),
                              trial.shortcut ? Mark::Shortcut : Mark::Direct};
        if (trial.status != Status::Ok) {
            addFailure(point, trial.status, selection.accepts(trial));
        } else if (y) {
            include(*y);
            hasShortcut = hasShortcut || trial.shortcut;
            if (selection.accepts(trial)) {
                results.push_back(point);
            }
            extendLines(data, point, task == Selection::none);
        }
    }
    return length != before;
}

} // namespace tw::ui
