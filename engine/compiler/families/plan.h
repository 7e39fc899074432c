#pragma once

#include "engine/compiler/families/product.h"
#include "engine/compiler/families/schedule.h"
#include "engine/compiler/families/tiling.h"
#include "engine/trial/target.h"

namespace tw {

inline constexpr std::int64_t floatsPerCacheLine = 16;

/// How the rows or the columns are cut: into register tiles, those into one part for each job, and a part into blocks.
struct Partition {
    Tiling tiles;
    std::int64_t parts = 1;
    std::int64_t blockTiles = 1;

    std::int64_t partTiles() const { return divideUp(tiles.count(), parts); }
    std::int64_t blocksPerPart() const { return divideUp(partTiles(), blockTiles); }
    std::int64_t blockExtent() const { return blockTiles * tiles.largest(); }

    /// The tiles in a block of about that many elements, evened out so that a part's last block is not a sliver.
    std::int64_t blockTilesFor(std::int64_t elements) const;
};

/// Where things lie in the packed constants, in floats.
///
/// The weights are panels, one for each column tile, as wide as the tile in whole vectors and filled up with zeros:
///     direct, depthwise   [group][depth block][panel][tap][depth][width]
///     Winograd            [plane][panel][depth][width]
///     dot                 [column][depth in whole vectors]
/// Winograd has a plane for each tap of its product, and then more for its guard: see Plan::planeOfWindowTap.
struct PackedLayout {
    std::int64_t bias = 0, slope = 0, zeros = 0, weights = 0;
    /// For Winograd's guard: rows of a gain for each input channel, how many rows are in use, and the largest weight.
    std::int64_t gains = 0, gainRows = 0, largestWeight = 0;
    std::int64_t size = 0;
    /// The part that every call streams through, which leaves out what only the guard reads.
    std::int64_t streamed = 0;
};

/// One job's scratch, in floats: a copy of the left operand, then one of the right operand.
/// Winograd keeps its left operand transformed, a plane for each tap, and then its products likewise.
struct ScratchLayout {
    std::int64_t leftRowStride = 0, leftPlane = 0;
    std::int64_t right = 0, rightPlane = 0;
    std::int64_t products = 0, productRowStride = 0, productPlane = 0;
    /// What Winograd's guard found, in a word for each patch of a block.
    std::int64_t findings = 0;
    std::int64_t size = 0;
};

/// Every size that follows from an operator, a schedule and a target. The code generator adds no decision of its own.
struct Plan {
    Plan(const Operator& op, const Schedule& schedule, const Target& target);

    Operator op;
    Schedule schedule;
    Target target;
    Product product;
    Partition rows;
    Partition columns;
    Tiling depth;
    /// Parts of batches x groups.
    std::int64_t batchParts = 1;

    std::int64_t jobs() const { return batchParts * rows.parts * columns.parts; }
    std::int64_t wholeVectors(std::int64_t floats) const { return roundUp(floats, target.lanes()); }
    std::int64_t tileVectors() const;
    /// Of one row or pixel of the output.
    std::int64_t outputChannels() const;
    const Conv2d& conv() const { return std::get<Conv2d>(op.shape); }
    bool hasConstantWeights() const { return !std::holds_alternative<Matmul>(op.shape); }

    /// Whether a direct convolution copies the input lines under a block of rows, to put the padding around them.
    bool stagesInput() const;
    /// The most padded input lines under one block of rows.
    std::int64_t stagedLines() const;

    /// The plane of Winograd's weights that holds that tap of the 3x3 window unchanged. The transform leaves the four
    /// corners as they are. The other five have planes of their own, since a zero would not survive the way back.
    std::int64_t planeOfWindowTap(std::int64_t tap) const;

    /// Whether Winograd's guard looks apart at each output channel that ignores some input channels. So few inputs may
    /// be raw bands, each in its own units. In a wider layer such zeros come from pruning, and would cost too much.
    bool guardsBands() const;

    PackedLayout packed() const;
    ScratchLayout scratch() const;
};

/// Blocks of at most that depth, evened out.
Tiling depthBlocks(std::int64_t depth, std::int64_t blockDepth);

/// Whether the largest tile's accumulators and operands all have a vector register.
bool fitsRegisters(const Plan& plan);

} // namespace tw
