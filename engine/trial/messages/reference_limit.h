#pragma once

#include "engine/trial/kernel_call.h"

#include <algorithm>

namespace tw {

/// For one call of an own kernel's reference, given a trial's limit. A reference function is written to be plain, not
/// fast; a baseline that serves as one is a candidate like any other.
inline double referenceLimitSeconds(const KernelCall& call, double timeoutSeconds) {
    return call.referenceFunction.empty() ? timeoutSeconds : std::max(30.0, 10 * timeoutSeconds);
}

} // namespace tw
