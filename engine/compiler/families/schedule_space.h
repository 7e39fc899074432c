#pragma once

#include "engine/trial/operator.h"
#include "engine/trial/space.h"
#include "engine/trial/target.h"

namespace tw {

/// Raised whenever a config comes to mean other code. Results of different versions are not comparable.
inline constexpr int generatorVersion = 2;

struct ScheduleOptions {
    Target target;
    int threads = 1;
    /// Off for those who need the direct algorithm's arithmetic.
    bool winograd = true;
    /// Whether there is a BLAS to call.
    bool blas = false;
};

/// The operator's knobs, with a valid baseline, suggestions and features.
Space scheduleSpace(const Operator& op, const ScheduleOptions& options);

struct Plan;

/// What to generate for a config of that space. Throws InputError if the config is not valid there.
Plan planFor(const Operator& op, const Config& config, const Target& target, int threads);

} // namespace tw
