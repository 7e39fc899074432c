#pragma once

#include "engine/compiler/llvm/kernels/multiplier.h"

#include <optional>

namespace tw {

/// A second stream that is fetched into the cache while the tile computes.
struct PrefetchStream {
    Ptr from;
    std::int64_t cellsPerStep = 0;
    Vectors::Cache cache = Vectors::Cache::First;
};

/// One small matrix product: [rows, depth] times [depth, columns].
struct TileOperands {
    /// Where each row's `depth` neighbouring words start, once `leftOffset` is added.
    std::vector<Ptr> left;
    Int leftOffset = 0;
    Ptr right;
    std::int64_t rightStride = 0;
    /// How many cells of a row of the right operand may be read.
    std::int64_t rightWidth = 0;
    std::int64_t depth = 0;
    std::optional<PrefetchStream> prefetch;
    /// From one vector of a row of the right operand to the next, unless they are neighbours.
    std::int64_t stripCells = 0;
    MicroKernel micro;
    /// For each vector, if the micro-kernel scales its weights.
    std::vector<WeightScale> scales;

    /// That vector of the right operand's row.
    Value loadRight(const Vectors& vectors, const Ptr& row, std::int64_t at) const;
};

/// With the right operand and what is fetched of it so many steps further on.
TileOperands advanced(TileOperands operands, const Int& steps);

/// sums[row][index] += left(row) * right(index), asking for each value once.
void addOuterProduct(const Vectors& vectors, std::int64_t rows, const std::function<Value(std::int64_t)>& left,
                     const std::function<Value(std::int64_t)>& right, Values& sums, const MicroKernel& micro = {});

/// Adds the product to the sums, which hold each row's vectors in turn, and stay in registers.
/// This is the inner loop of matmul, dense, direct convolution and Winograd's product stage.
Values accumulateTile(const Job& job, const TileOperands& operands, std::int64_t unroll, const Values& sums);

/// Names a tile's loop along the depth.
Outline::Block nameDepthLoop(const Job& job, const std::string& steps, std::int64_t unroll);

/// Runs a fixed distance ahead of the tile's own reads of the right operand.
PrefetchStream prefetchAhead(const TileOperands& operands);

/// The tiles that use one panel each fetch their share of the `next`, so that it arrives at an even, slow rate.
PrefetchStream prefetchShare(const TileOperands& operands, const Ptr& next, std::int64_t steps, const Int& tile,
                             std::int64_t tiles);

/// `count` pointers, `stride` floats apart.
std::vector<Ptr> evenRows(const Ptr& first, std::int64_t count, const Int& stride);

} // namespace tw
