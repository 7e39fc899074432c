#pragma once

#include "engine/compiler/llvm/job.h"

namespace tw {

/// Multiplies a block's transformed inputs by the transformed weights, from scratch to scratch: a product for each tap.
void emitWinogradProducts(const Job& job, const Range& rowTiles, const Range& columnTiles);

/// In that plane of the packed weights, the panel of the column tile that starts there.
Ptr winogradPanel(const Job& job, const Int& plane, const Int& column);

} // namespace tw
