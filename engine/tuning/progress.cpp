#include "engine/tuning/progress.h"

#include "engine/tuning/machine_facts.h"

#include <algorithm>
#include <array>

namespace tw {

std::string_view nameOf(Activity activity) {
    constexpr std::array names = {"starting", "searching", "verifying", "waiting", "paused", "disk_full"};
    return names.at(static_cast<std::size_t>(activity));
}

double otherLayersSecondsOf(const Run& run) {
    return machineNumber(run, otherLayersKey).value_or(0);
}

std::optional<Estimate> estimateOf(const std::vector<Task>& tasks, const std::vector<Best>& bests,
                                   double otherLayersSeconds) {
    Estimate estimate{otherLayersSeconds, otherLayersSeconds};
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
