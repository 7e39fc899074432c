#pragma once

#include "engine/compiler/program/program.h"
#include "engine/trial/target.h"

#include <optional>
#include <vector>

namespace tw::network {

struct Loop {
    Size extent = 1;
    /// How far one iteration moves each of the plan's cursors.
    Shape strides;
    /// The iterations that one pass of its body covers.
    std::int64_t step = 1;
    bool reduced = false;
};

/// A view's position among the cursors. Those of its lookups follow its own.
struct Access {
    const View* view = nullptr;
    std::size_t cursor = 0;

    /// Whether the loop stays on one element, or moves on to the next in memory.
    bool hasStride(const Loop& loop, std::int64_t stride) const;
};

/// How a LoopNest runs on a target. It points into the nest. The code generator adds no decision of its own.
/// Where sizes are open, it is made for the largest.
struct LoopPlan {
    LoopPlan(const LoopNest& nest, const Target& target, int threads);

    /// The target's is the first.
    std::vector<Access> accesses;
    /// The outermost first, and the reduced ones last. At least one is not reduced.
    std::vector<Loop> loops;
    std::size_t keptLoops = 0;
    /// The loop along which vectors run: the innermost of the kept loops, or of the reduced ones.
    std::size_t vectorLoop = 0;
    /// Where the target is contiguous along another loop: that one. Squares of the two are transposed in registers.
    std::optional<std::size_t> transposedLoop;
    /// Whether the totals are float64: for a mean, and for a sum so long that float32 would drift.
    bool wideTotals = false;
    /// The jobs each take a part of one kept loop.
    std::int64_t jobs = 1;
    std::size_t sharedLoop = 0;
    /// About the cycles that all jobs take together, if nothing waits for memory.
    double cycles = 0;
};

} // namespace tw::network
