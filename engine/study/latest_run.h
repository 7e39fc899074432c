#pragma once

#include "engine/study/study.h"

namespace tw {

/// The latest run that was not imported from another tuner's log. Another machine's counts only if there is no other.
std::optional<Run> latestOwnRun(const Study& study);

} // namespace tw
