#include "ui/plots/history.h"

#include <algorithm>

namespace tw::ui {

History::History(const StudyData& data, const Selection& selection, bool xIsTime) : byTime(xIsTime) {
    showsTime = selection.task() == Selection::none ? !data.countsFlop() : !data.tasks()[selection.task()].task.flop;
    extend(data, selection);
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

void History::followLeaders(const StudyData& data, int task) {
    const bool all = task == Selection::none;
    const std::span<const TaskEntry> tasks = all ? std::span(data.tasks()) : std::span(data.tasks()).subspan(task, 1);
    const std::vector<Share> shares = all ? data.shares() : std::vector<Share>{{1, data.shares()[task].standing}};
    const double flop = all ? data.total().flop : static_cast<double>(tasks.front().task.flop.value_or(0));
    const auto heightOf = [&](double seconds) {
        const double y = showsTime ? seconds : flop / seconds / 1e9;
        include(y);
        return y;
    };
    for (const EstimateStep& step : estimateHistoryOf(shares)) {
        const int last = data.indexUpTo(step.afterTrial);
        const std::vector<int>& own = tasks.front().trials;
        const auto count = all ? last + 1 : std::ranges::upper_bound(own, last) - own.begin();
        if (count > 0) {
            const float x = byTime ? data.trials()[last].elapsed : static_cast<float>(count);
            best.push_back({std::min(x, lastX), static_cast<float>(heightOf(step.seconds))});
        }
    }
    if (const std::optional<Estimate> now = estimateOf(shares); now && now->baselineSeconds) {
        baseline = heightOf(*now->baselineSeconds);
    }
    for (const TaskEntry& one : tasks) {
        if (one.best) {
            winners.push_back(data.indexOfTrial(one.best->trial.id));
        }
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
        }
    }
    const auto lines = std::tuple(std::exchange(best, {}), std::exchange(baseline, {}), std::exchange(winners, {}));
    followLeaders(data, task);
    return length != before || lines != std::tie(best, baseline, winners);
}

} // namespace tw::ui
