#pragma once

#include "engine/study/study.h"

namespace tw {

/// The latest run that was not imported from another tuner's log. Another machine's counts only if there is no other.
inline std::optional<Run> latestOwnRun(const Study& study) {
    const std::optional<Run> latest = latestRun(study.runs());
    return latest && !latest->conditions.imported() ? latest : std::nullopt;
}

} // namespace tw
