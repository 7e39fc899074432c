#pragma once

#include "engine/compiler/families/micro_kernel.h"
#include "engine/compiler/families/product.h"
#include "engine/compiler/families/schedule.h"
#include "engine/compiler/families/tiling.h"
#include "engine/trial/target.h"

namespace tw {

inline constexpr std::int64_t floatsPerCacheLine = 16;

/// An odd number of cache lines, so that rows or planes at this distance spread over all the cache's sets.
constexpr std::int64_t conflictFree(std::int64_t floats) {
    return (divideUp(floats, floatsPerCacheLine) | 1) * floatsPerCacheLine;
}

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

/// Where things lie in the packed constants, in floats. The family lays out the weights.
struct PackedLayout {
    std::int64_t bias = 0, slope = 0, weights = 0, size = 0;
    /// WeightRoom::before.
    std::int64_t beforeWeights = 0;
    /// The part that every call streams through.
    std::int64_t streamed = 0;
    /// With integer sums, for each channel: its scale, and as int32 its zero and the sum of its weights. Then a vector
    /// of cells that hold ones.
    std::int64_t scales = 0, zeros = 0, weightSums = 0, ones = 0;
    /// With W8 and W4: [vector of columns][block][Plan::floatsPerBlock].
    std::int64_t blockScales = 0;
};

/// What one job keeps in its scratch, in floats: copies of the left operand and of the right one, products, and what
/// else it needs. Where taps are not summed, the left operand and the products have a plane for each.
struct ScratchUse {
    std::int64_t leftRowStride = 0, leftPlane = 0, rightPlane = 0, productPlane = 0, otherFloats = 0;
};

/// Where those start. The left operand comes first.
struct ScratchLayout : ScratchUse {
    std::int64_t right = 0, products = 0, other = 0, size = 0;
    /// Where a tile's sums wait, if its activation needs all the registers.
    std::int64_t parked = 0;
};

/// Every size that follows from an operator, a schedule and a target. The code generator adds no decision of its own.
struct Plan {
    Plan(const Operator& op, const Schedule& schedule, const Target& target);

    Operator op;
    Schedule schedule;
    Target target;
    MicroKernel micro;
    /// Its depth counts the micro-kernel's steps.
    Product product;
    Partition rows;
    Partition columns;
    Tiling depth;
    /// Parts of batches x groups.
    std::int64_t batchParts = 1;

    std::int64_t jobs() const { return batchParts * rows.parts * columns.parts; }
    std::int64_t wholeVectors(std::int64_t floats) const { return roundUp(floats, target.lanes()); }
    std::int64_t tileVectors() const {
        return divideUp(columns.tiles.largest(), product.columnsPerVector(target.lanes()));
    }
    /// Of a block's panels, side by side.
    std::int64_t blockWidth() const { return columns.blockTiles * wholeVectors(columns.tiles.largest()); }
    /// Of one row or pixel of the output.
    std::int64_t outputChannels() const { return product.groups * product.columns; }
    const Conv2d& conv() const { return std::get<Conv2d>(op.shape); }
    bool hasConstantWeights() const { return tw::hasConstantWeights(op); }
    /// With open rows, each vector of columns has a strip of weights, [depth][lanes]. No knob changes that layout, so
    /// the kernels for different numbers of rows share one copy.
    std::int64_t stripCells() const {
        return conflictFree(micro.floatsOf(product.depth * target.lanes())) * 32 / micro.cellBits();
    }
    /// With W8 and W4: the steps that share a scale, and what a vector of columns has for them, factors and addends.
    std::int64_t scaleBlock() const { return op.format.block > 0 ? op.format.block : product.depth; }
    std::int64_t scaleBlocks() const { return divideUp(product.depth, scaleBlock()); }
    std::int64_t floatsPerBlock() const { return (op.format.zeros ? 2 : 1) * std::int64_t{target.lanes()}; }
    /// Whether the input lines under a block of pixels are copied, to pad them or to make words of their bytes.
    bool stagesLines() const;
    /// Whether each output is stored only once, after its residual was read, so that the two may be one tensor.
    bool mayOverwriteResidual() const;

    PackedLayout packed() const;
    ScratchLayout scratch() const;
};

/// Blocks of at most that depth, evened out.
Tiling depthBlocks(std::int64_t depth, std::int64_t blockDepth);

/// Whether the largest tile's accumulators and operands all have a vector register.
bool fitsRegisters(const Plan& plan);

} // namespace tw
