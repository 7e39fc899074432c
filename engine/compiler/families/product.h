#pragma once

#include "engine/trial/operator.h"

namespace tw {

/// What a register tile does at each step of the depth.
enum class TileStep {
    /// A float of each row, times vectors of columns.
    OuterProduct,
    /// Vectors run along the depth, so each accumulator is one column.
    DotProduct,
    /// Both operands are vectors of columns.
    LaneByLane,
};

/// An operator as a family sees it: for each batch and group, [rows, taps x depth] times [taps x depth, columns].
struct Product {
    std::int64_t batches = 1, groups = 1, rows = 0, columns = 0, depth = 0, taps = 1;
    /// Whether row r of the left operand simply starts r strides into the input. Not so under a window.
    bool linear = true;
    /// If not, each tap is a product of its own.
    bool sumsTaps = true;
    /// Whether the batches are the lines of one image, which jobs share in place of the rows.
    bool batchesAreLines = false;
    TileStep step = TileStep::OuterProduct;
    /// For a person who reads its loops.
    const char* batchName = "batch";
    const char* rowName = "row";
    const char* columnName = "column";

    std::int64_t columnsPerVector(std::int64_t lanes) const { return step == TileStep::DotProduct ? 1 : lanes; }
};

/// By its definition. A convolution's rows are the pixels of an output image, and its taps those of the window.
/// Attention's is that of its scores, with the keys as rows.
Product plainProductOf(const Operator& op);

bool hasConstantWeights(const Operator& op);
bool hasPadding(const Operator& op);
bool hasOpenRows(const Operator& op);

} // namespace tw
