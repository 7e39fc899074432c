#include "engine/compiler/llvm/winograd_products.h"

#include "engine/compiler/llvm/register_tile.h"

namespace tw {
namespace {

/// The products of one block.
struct BlockProducts {
    const Job& job;
    ScratchLayout scratch;
    Range rowTiles, rows, columns;

    Ptr panel(const Int& tap, const Int& column) const { return winogradPanel(job, tap, column); }

    /// The panel that takes this one's place in the cache.
    Ptr nextPanel(const Int& tap, const Tile& column) const {
        Code& code = job.code;
        Value moreTaps = code.less(tap + 1, job.plan.product.taps);
        const Range share = elementsOf(job.plan.columns.tiles, job.share.columnTiles);
        const Int nextBlock = code.select(code.less(columns.end, share.end), columns.end, share.begin);
        const Ptr nextTap = panel(code.select(moreTaps, tap + 1, 0), code.select(moreTaps, columns.begin, nextBlock));
        if (job.plan.schedule.tileOrder == Order::Rows) {
            return nextTap + (column.start - columns.begin) * job.plan.product.depth;
        }
        const Int end = column.start + column.size;
        return code.select(code.less(end, columns.end), panel(tap, end), nextTap);
    }

    void emitTile(const Int& tap, const Tile& row, const Tile& column) const {
        const Plan& plan = job.plan;
        const Vectors& vectors = job.vectors;
        const std::int64_t width = plan.wholeVectors(column.size);
        const Int firstRow = row.start - rows.begin;
        const Ptr inputs = job.scratch + (tap * scratch.leftPlane + firstRow * scratch.leftRowStride);
        TileOperands operands{.left = evenRows(inputs, row.size, scratch.leftRowStride),
                              .right = panel(tap, column.start),
                              .rightStride = width,
                              .rightWidth = width,
                              .depth = plan.product.depth};
        if (plan.schedule.prefetch == Prefetch::Next) {
            operands.prefetch = prefetchShare(operands, nextPanel(tap, column), operands.depth,
                                              row.index - rowTiles.begin, plan.rows.blockTiles);
        } else if (plan.schedule.prefetch == Prefetch::Ahead) {
            operands.prefetch = prefetchAhead(operands);
        }
        const std::int64_t perRow = width / vectors.lanes;
        const Values zeros(static_cast<std::size_t>(row.size * perRow), vectors.zero());
        const Values sums = accumulateTile(job.code, vectors, operands, plan.schedule.unroll, zeros);
        const Ptr results =
            job.scratch + scratch.products +
            (tap * scratch.productPlane + firstRow * scratch.productRowStride + column.start - columns.begin);
        for (std::int64_t sum = 0; sum < row.size * perRow; ++sum) {
            vectors.store(sums[sum],
                          results + (sum / perRow * scratch.productRowStride + sum % perRow * vectors.lanes));
        }
    }
};

} // namespace

void emitWinogradProducts(const Job& job, const Range& rowTiles, const Range& columnTiles) {
    const Plan& plan = job.plan;
    const BlockProducts block{.job = job,
                              .scratch = plan.scratch(),
                              .rowTiles = rowTiles,
                              .rows = elementsOf(plan.rows.tiles, rowTiles),
                              .columns = elementsOf(plan.columns.tiles, columnTiles)};
    job.code.loop(0, plan.product.taps, 1, [&](const Int& tap) {
        forEachTile(job.code, plan.schedule.tileOrder, plan.rows.tiles, rowTiles, plan.columns.tiles, columnTiles,
                    [&](const Tile& row, const Tile& column) { block.emitTile(tap, row, column); });
    });
}

Ptr winogradPanel(const Job& job, const Int& plane, const Int& column) {
    const Product& product = job.plan.product;
    return job.weights + (plane * job.plan.wholeVectors(product.columns) + column) * product.depth;
}

} // namespace tw
