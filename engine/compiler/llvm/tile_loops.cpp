#include "engine/compiler/llvm/tile_loops.h"

namespace tw {
namespace {

Range partOf(std::int64_t count, std::int64_t parts, const Int& part) {
    return {part * count / parts, (part + 1) * count / parts};
}

Int startOf(const Tiling& tiling, const Int& tile) {
    // Sizes only fall, so the start is the lowest of the lines that continue each run.
    Int start = tiling.extent();
    for (const TileRun& run : tiling.runs) {
        start = min(start, tile * run.size + (run.start - run.firstTile * run.size));
    }
    return start;
}

} // namespace

JobShare shareOf(const Plan& plan, const Int& job) {
    const std::int64_t columnParts = plan.columns.parts;
    const std::int64_t rowParts = plan.rows.parts;
    return {partOf(plan.product.batches * plan.product.groups, plan.batchParts,
                   job / (columnParts * rowParts) % plan.batchParts),
            partOf(plan.rows.tiles.count(), rowParts, job / columnParts % rowParts),
            partOf(plan.columns.tiles.count(), columnParts, job % columnParts)};
}

Range elementsOf(const Tiling& tiling, const Range& tiles) {
    return {startOf(tiling, tiles.begin), startOf(tiling, tiles.end)};
}

void forEachBlock(Code& code, const Partition& partition, const Range& tiles, const std::function<void(Range)>& body) {
    if (partition.blocksPerPart() == 1) {
        body(tiles);
        return;
    }
    code.loop(tiles.begin, tiles.end, partition.blockTiles,
              [&](const Int& first) { body({first, min(first + partition.blockTiles, tiles.end)}); });
}

void forEachTile(Code& code, const Tiling& tiling, const Range& tiles, const std::function<void(Tile)>& body) {
    for (const TileRun& run : tiling.runs) {
        const std::int64_t runEnd = run.firstTile + run.count;
        const Int begin = run.firstTile == 0 ? tiles.begin : max(tiles.begin, run.firstTile);
        const Int end = runEnd == tiling.count() ? tiles.end : min(tiles.end, runEnd);
        if (run.count == 1) {
            code.when(code.less(begin, end), [&] { body({run.firstTile, run.start, run.size, run.start}); }, [] {});
            continue;
        }
        code.loop(begin, end, 1, [&](const Int& index) {
            body({index, index * run.size + (run.start - run.firstTile * run.size), run.size, run.start});
        });
    }
}

void forEachTile(Code& code, Order order, const Tiling& rows, const Range& rowTiles, const Tiling& columns,
                 const Range& columnTiles, const std::function<void(Tile row, Tile column)>& body) {
    if (order == Order::Rows) {
        forEachTile(code, rows, rowTiles, [&](const Tile& row) {
            forEachTile(code, columns, columnTiles, [&](const Tile& column) { body(row, column); });
        });
    } else {
        forEachTile(code, columns, columnTiles, [&](const Tile& column) {
            forEachTile(code, rows, rowTiles, [&](const Tile& row) { body(row, column); });
        });
    }
}

} // namespace tw
