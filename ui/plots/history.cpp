#include "ui/plots/history.h"

#include <algorithm>

namespace tw::ui {

bool History::Sum::offer(int task, double part) {
    const auto [known, isNew] = parts.try_emplace(task, part);
    if (!isNew && part >= known->second) {
        return false;
    }
    seconds += isNew ? part : part - known->second;
    known->second = part;
    return true;
}

void History::include(float y) {
    lowest = highest == 0 ? y : std::min(lowest, y);
    highest = std::max(highest, y);
}

bool History::extend(const StudyData& data, const Selection& selection) {
    const int before = length;
    const bool all = selection.task() == Selection::none;
    const std::size_t taskCount = all ? data.tasks().size() : 1;
    for (; seen_ < data.trials().size(); ++seen_) {
        const TrialEntry& trial = data.trials()[seen_];
        if (!all && trial.task != selection.task()) {
            continue;
        }
        PlotPoint point{static_cast<float>(++length), static_cast<float>(trial.gflops.value_or(0)),
                        static_cast<int>(seen_), trial.shortcut ? Mark::Shortcut : Mark::Direct};
        if (trial.status != Status::Ok && selection.accepts(trial)) {
            point.mark = Mark::Failure;
            failures.push_back(point);
        }
        if (!trial.gflops) {
            continue;
        }
        include(point.y);
        hasShortcut = hasShortcut || trial.shortcut;
        if (selection.accepts(trial)) {
            results.push_back(point);
        }

        const Task& task = data.tasks()[trial.task].task;
        const double flop = all ? data.total().flop : static_cast<double>(*task.flop) * static_cast<double>(task.count);
        const double part = *trial.seconds * static_cast<double>(task.count);
        if (bestSum_.offer(trial.task, part) && bestSum_.parts.size() == taskCount) {
            point.y = static_cast<float>(flop / bestSum_.seconds / 1e9);
            best.push_back(point);
        }
        if (trial.baseline && baselineSum_.offer(trial.task, part) && baselineSum_.parts.size() == taskCount) {
            baseline = flop / baselineSum_.seconds / 1e9;
        }
    }
    return length != before;
}

} // namespace tw::ui
