// Products with very few columns or rows. The vectors run along the depth instead, and are summed at the end.
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/kernels/register_tile.h"

namespace tw {
namespace {

/// Gives a matmul's B the layout that constant weights are packed in.
void transposeRight(const Job& job, const Ptr& from, const Ptr& to) {
    const Product& product = job.plan.product;
    const std::int64_t stride = job.plan.wholeVectors(product.depth);
    const Range columns = elementsOf(job.plan.columns.tiles, job.columnTiles);
    job.outline.line("copy B, transposed, to scratch");
    job.code.loop(columns.begin, columns.end, 1, [&](const Int& column) {
        const Ptr source = from + column;
        job.vectors.gather(source, product.columns, product.depth, to + column * stride, stride);
    });
}

/// One vector of partial sums for each row and column.
Values accumulateDots(const Job& job, const Ptr& left, const Ptr& right, std::int64_t rows, std::int64_t columns) {
    const Vectors& vectors = job.vectors;
    const std::int64_t depth = job.plan.product.depth;
    const auto addRange = [&](const Int& start, std::int64_t floats, Values sums) {
        const std::vector<Ptr> leftStarts = evenRows(left + start, rows, job.inputPitch);
        const Ptr rightStart = right + start;
        for (std::int64_t at = 0; at < floats; at += vectors.lanes) {
            addOuterProduct(
                vectors, rows, [&](std::int64_t row) { return vectors.load(leftStarts[row] + at, floats - at); },
                [&](std::int64_t column) {
                    return vectors.load(rightStart + (column * job.plan.wholeVectors(depth) + at));
                },
                sums);
        }
        return sums;
    };
    job.outline.line("sums[", concat(rows, " x ", columns, "] = 0  # a vector each"));
    const auto named = nameDepthLoop(job, concat(depth, " step ", vectors.lanes), job.plan.schedule.unroll);
    job.outline.line("sums += ", concat(job.leftName(), "[", rows, ", k] * ", job.rightName(), "[", columns, ", k]"));
    const std::int64_t chunk = job.plan.schedule.unroll * vectors.lanes;
    const std::int64_t looped = depth / chunk * chunk;
    const Values zeros(static_cast<std::size_t>(rows * columns), vectors.zero());
    return addRange(looped, depth - looped,
                    job.code.loop(0, looped, chunk, zeros,
                                  [&](const Int& start, const Values& sums) { return addRange(start, chunk, sums); }));
}

Values sumsByRow(const Vectors& vectors, const Values& dots, std::int64_t rows, std::int64_t columns) {
    const std::int64_t perRow = divideUp(columns, vectors.lanes);
    Values sums(static_cast<std::size_t>(rows * perRow), vectors.zero());
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t column = 0; column < columns; ++column) {
            Value& sum = sums[row * perRow + column / vectors.lanes];
            sum = vectors.withLane(sum, column % vectors.lanes, vectors.sumOfLanes(dots[row * columns + column]));
        }
    }
    return sums;
}

void emitDot(const Job& job) {
    const Plan& plan = job.plan;
    const Product& product = plan.product;
    job.forEachBatch([&](const Int& batch) {
        Ptr weights = job.weights;
        if (!plan.hasConstantWeights()) {
            weights = job.scratch + plan.scratch().right;
            transposeRight(job, job.weights + batch * (product.depth * product.columns), weights);
        }
        const auto emitTile = [&](const Tile& row, const Tile& column) {
            const Int firstRow = batch * product.rows + row.start;
            const Ptr left = job.input + firstRow * job.inputPitch;
            const Ptr right = weights + column.start * plan.wholeVectors(product.depth);
            const Values dots = accumulateDots(job, left, right, row.size, column.size);
            job.outline.line("sums = sum_of_lanes(sums)");
            const OutputTile output(job, row.movedBy(batch * product.rows), column);
            output.finish(output.addBias(sumsByRow(job.vectors, dots, row.size, column.size)));
        };
        job.forEachTile(Order::Rows, plan.rows.tiles, job.rowTiles, job.columnTiles, emitTile);
    });
}

void packDot(const Packing& packing) {
    const Product& product = packing.plan.product;
    const std::int64_t stride = packing.plan.wholeVectors(product.depth);
    packing.code.loop(0, product.columns, 1, [&](const Int& column) {
        const Ptr first = packing.from + column * product.depth;
        packing.vectors.gather(first, 1, product.depth, packing.to + column * stride, stride);
    });
}

} // namespace

const Emitter dotEmitter = {emitDot, packDot};

} // namespace tw
