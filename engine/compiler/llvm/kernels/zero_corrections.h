#pragma once

#include "engine/compiler/llvm/kernels/register_tile.h"

// A tile multiplies X and W as they are stored, and starts from what their zeros take away:
// sum((x - a) * (w - b)) = sum(x * w) - a * sum(w) - b * sum(x - a). Wrapping around on the way does no harm.
namespace tw {

/// With left rows, its product is sum(x) in every lane.
TileOperands columnOfOnes(const Job& job);

/// Keeps sum(x - a) for each row of a tile, given those products.
void storeRowSums(const Job& job, const Tile& rows, const Values& products, const Ptr& to);

/// `rowSums` is read only if W has zeros.
Values firstIntegerSums(const Job& job, const Tile& rows, const Int& firstChannel, std::int64_t columns,
                        const Ptr& rowSums);

} // namespace tw
