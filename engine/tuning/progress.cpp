#include "engine/tuning/progress.h"

#include <algorithm>

namespace tw {

std::optional<Estimate> estimateOf(const std::vector<Task>& tasks, const std::vector<Best>& bests) {
    Estimate estimate{0, 0.0};
    for (const Task& task : tasks) {
        const auto isOfTask = [&](const Best& best) { return best.task.id == task.id; };
        if (std::count_if(bests.begin(), bests.end(), isOfTask) != 1) {
            return std::nullopt;
        }
        const Best& best = *std::find_if(bests.begin(), bests.end(), isOfTask);
        const auto count = static_cast<double>(task.count);
        estimate.seconds += count * best.trial.seconds.value_or(0);
        if (estimate.baselineSeconds && best.baselineSeconds) {
            *estimate.baselineSeconds += count * *best.baselineSeconds;
        } else {
            estimate.baselineSeconds.reset();
        }
    }
    return tasks.empty() ? std::nullopt : std::optional(estimate);
}

} // namespace tw
