#pragma once

#include "engine/compiler/families/knobs.h"

#include <vector>

namespace tw {

/// Valid, distinct points chosen by rules of thumb, the most promising first. There is always at least one.
std::vector<Point> startingPoints(const Operator& op, const ScheduleOptions& options, const KnobSet& knobs);

} // namespace tw
