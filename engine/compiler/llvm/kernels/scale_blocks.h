#pragma once

#include "engine/compiler/llvm/kernels/register_tile.h"

// W8 and W4 weights, whose scales change along the depth.
namespace tw {

/// A panel of such weights, and where it starts along the depth and among the columns.
struct ScaledPanel {
    TileOperands operands;
    Int firstStep = 0, firstColumn = 0;
};

/// accumulateTile, one block of scales after another.
Values accumulateScaled(const Job& job, const ScaledPanel& panel, const Values& sums);

/// Writes its values as a panel of float32.
void widenPanel(const Job& job, const ScaledPanel& panel, const Ptr& to);

} // namespace tw
