#pragma once

#include "engine/compiler/llvm/kernels/register_tile.h"

namespace tw {

/// The input under a direct convolution's pixels, for one image and one group.
///
/// Each tile works out where its pixels' windows start, and every tap is then a fixed distance from there, so no im2col
/// copy is made.
class Windows {
public:
    Windows(const Job& job, const Ptr& image);

    /// If the plan says so, copies the input lines under the block's pixels, with their padding.
    void stage(const Range& rowTiles);

    /// Adds the product of the pixels' windows, from that step of the depth on, with the right operand.
    Values accumulate(const Tile& pixels, const Int& firstStep, const TileOperands& right, const Values& sums) const;

private:
    Range linesInImage(const Tile& pixels) const;
    Ptr windowOf(const Int& pixel, const Int& firstStep) const;
    Values addWholeLines(const Tile& pixels, const TileOperands& operands, const Values& sums) const;
    Values addTapsInImage(const Tile& pixels, const TileOperands& operands, const Values& sums) const;

    const Job& job_;
    Code& code_;
    const Plan& plan_;
    const ConvAxis &h_, &w_;
    const Ptr image_;
    /// Words between neighbouring pixels, and between lines, of what the windows are read from.
    const Int pixelStride_, lineStride_;
    Int firstStagedLine_ = 0;
};

} // namespace tw
