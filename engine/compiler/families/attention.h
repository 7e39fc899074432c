#pragma once

#include "engine/compiler/families/plan.h"

namespace tw {

/// The room after a block of scores, which is worked on several rows at a time.
inline constexpr std::int64_t spareScoreRows = 5;

/// A tile of queries keeps them in the scratch, transposed, and then a row each of their maxima and their sums.
inline std::int64_t floatsOfQueryTile(const Plan& plan) {
    return (plan.product.depth + 2) * plan.wholeVectors(plan.columns.tiles.largest());
}

} // namespace tw
