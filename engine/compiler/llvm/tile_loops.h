#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/llvm/code.h"

// Loops over the parts, blocks and tiles of a plan.
namespace tw {

/// From `begin` up to but not including `end`.
struct Range {
    Int begin = 0;
    Int end = 0;
};

struct Tile {
    Int index = 0;
    Int start = 0;
    /// Known when the code is generated: each size has code of its own.
    std::int64_t size = 0;
    /// The start of the first tile that shares this code.
    std::int64_t firstStart = 0;
};

/// What one job computes: batches x groups, and tiles of rows and of columns.
struct JobShare {
    Range batches, rowTiles, columnTiles;
};

JobShare shareOf(const Plan& plan, const Int& job);

/// The elements that those tiles cover.
Range elementsOf(const Tiling& tiling, const Range& tiles);

void forEachBlock(Code& code, const Partition& partition, const Range& tiles, const std::function<void(Range)>& body);
void forEachTile(Code& code, const Tiling& tiling, const Range& tiles, const std::function<void(Tile)>& body);

/// Every tile of a block, with the rows or the columns in the outer loop.
void forEachTile(Code& code, Order order, const Tiling& rows, const Range& rowTiles, const Tiling& columns,
                 const Range& columnTiles, const std::function<void(Tile row, Tile column)>& body);

} // namespace tw
