#include "engine/study/latest_run.h"

namespace tw {

std::optional<Run> latestOwnRun(const Study& study) {
    const std::optional<Run> latest = latestRun(study.runs());
    return latest && !latest->conditions.imported() ? latest : std::nullopt;
}

} // namespace tw
