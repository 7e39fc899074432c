#include "engine/store/latest_run.h"

#include <algorithm>

namespace tw {

std::optional<Run> latestOwnRun(const Study& study) {
    std::vector<Run> runs = study.runs();
    std::erase_if(runs, [](const Run& run) { return run.conditions.imported(); });
    // A merge adds older runs after newer ones, and names another machine's after its CPU.
    std::ranges::stable_sort(runs, {}, [](const Run& run) {
        return std::pair(!run.conditions.device.starts_with(run.conditions.cpu + " ("), run.startedAt);
    });
    return runs.empty() ? std::nullopt : std::optional(runs.back());
}

} // namespace tw
