#pragma once

#include "engine/base/text.h"

#include <algorithm>
#include <optional>
#include <vector>

// The models learn speed rather than time. That spreads out the good configs, squeezes the slow ones together,
// and gives failures a natural value.
namespace tw {

/// Calls per second, and 0 for a failure.
inline double speedOf(std::optional<double> seconds) {
    constexpr double leastCost = 1e-150;
    return seconds && *seconds >= 0 ? 1 / std::max(*seconds, leastCost) : 0;
}

inline std::vector<float> fractionsOfBest(const std::vector<double>& speeds) {
    const double best = speeds.empty() ? 0 : *std::max_element(speeds.begin(), speeds.end());
    return transformed(speeds, [&](const double speed) { return best > 0 ? static_cast<float>(speed / best) : 0.0F; });
}

} // namespace tw
