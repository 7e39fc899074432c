#include "engine/results/overall_gain.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tw {

bool timesAddUp(const std::vector<Task>& tasks) {
    return tasks.size() == 1 || std::ranges::all_of(tasks, &Task::isOperator);
}

double overallGain(const std::vector<TaskGain>& tasks, bool ofSum, double otherSeconds) {
    double before = otherSeconds, after = otherSeconds, logarithms = 0;
    for (const TaskGain& task : tasks) {
        before += static_cast<double>(task.count) * task.baselineSeconds;
        after += static_cast<double>(task.count) * task.seconds;
        logarithms += ofSum ? 0 : std::log(task.baselineSeconds / task.seconds);
    }
    return ofSum ? before / after : std::exp(logarithms / static_cast<double>(tasks.size()));
}

std::vector<GainStep> gainHistoryOf(const std::vector<Share>& shares, const std::vector<double>& standIns, bool ofSum,
                                    double otherSeconds) {
    // Equal keys stay in the order in which they were added, which is each task's own.
    std::multimap<std::int64_t, std::pair<std::size_t, TaskGain>> changes;
    for (std::size_t task = 0; task < shares.size(); ++task) {
        if (shares[task].standing == nullptr) {
            return {};
        }
        std::int64_t after = 0;
        for (const Lead& lead : shares[task].standing->history()) {
            after = std::max(after, lead.afterTrial);
            const TaskGain gain{shares[task].count, lead.baseline ? lead.baseline->seconds : standIns.at(task),
                                lead.seconds};
            changes.emplace(after, std::pair(task, gain));
        }
    }
    std::vector<TaskGain> now(shares.size());
    std::vector<GainStep> steps;
    for (const auto& [after, change] : changes) {
        now[change.first] = change.second;
        if (std::ranges::all_of(now, [](const TaskGain& task) { return task.baselineSeconds > 0; })) {
            steps.push_back({after, overallGain(now, ofSum, otherSeconds)});
        }
    }
    return steps;
}

} // namespace tw
