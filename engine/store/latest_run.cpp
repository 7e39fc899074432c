#include "engine/store/latest_run.h"

#include <algorithm>
#include <tuple>

namespace tw {

std::optional<Run> latestOwnRun(const Study& study) {
    std::vector<Run> runs = study.runs();
    std::erase_if(runs, [](const Run& run) { return run.conditions.imported(); });
    // A merge adds older runs after newer ones, and names another machine's after its CPU.
    std::ranges::sort(runs, {}, [](const Run& run) {
        return std::tuple(!run.conditions.device.starts_with(run.conditions.cpu + " ("), run.startedAt, run.id);
    });
    return runs.empty() ? std::nullopt : std::optional(runs.back());
}

} // namespace tw
