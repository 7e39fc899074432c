#pragma once

#include "engine/codegen/job.h"

namespace tw {

/// What an algorithm does around its products. Each reads or writes all of the scratch's planes, one for each tap.
struct Transforms {
    std::function<void(Int row, Ptr to)> input;
    /// Only where the right operand is no constant: makes the panels of a block of column tiles.
    std::function<void(Range columnTiles, Ptr to)> right;
    std::function<void(Int row, Range columns, Ptr from)> output;
};

/// The frame of Winograd's and Strassen's algorithms. For one block of rows at a time, so that it stays in the cache:
///     transform the inputs; then for each block of columns: one product for each tap, and transform the outputs.
void emitTransformedProduct(const Job& job, const Transforms& transforms);

} // namespace tw
