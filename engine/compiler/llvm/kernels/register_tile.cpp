#include "engine/compiler/llvm/kernels/register_tile.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

/// Rows that share a base keep sharing it, so that the loop spends one register on all of them.
std::vector<Ptr> advanced(const std::vector<Ptr>& rows, const Int& floats) {
    std::vector<Ptr> moved;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const bool shares = row > 0 && rows[row].base == rows[row - 1].base;
        moved.push_back(shares ? moved.back() + (rows[row].offset - rows[row - 1].offset) : rows[row] + floats);
    }
    return moved;
}

} // namespace

Value TileOperands::loadRight(const Vectors& vectors, const Ptr& row, std::int64_t at) const {
    return Multiplier(vectors, micro)
        .right(row + at * (stripCells > 0 ? stripCells : vectors.lanes), rightWidth - at * vectors.lanes,
               scales.empty() ? WeightScale() : scales[at]);
}

TileOperands advanced(TileOperands operands, const Int& steps) {
    operands.right = operands.right + steps * operands.rightStride;
    if (operands.prefetch) {
        operands.prefetch->from = operands.prefetch->from + steps * operands.prefetch->cellsPerStep;
    }
    return operands;
}

void addOuterProduct(const Vectors& vectors, std::int64_t rows, const std::function<Value(std::int64_t)>& left,
                     const std::function<Value(std::int64_t)>& right, Values& sums, const MicroKernel& micro) {
    const Multiplier multiplier(vectors, micro);
    // Whichever operand has fewer values is held in registers, and the other passes through one.
    const std::int64_t count = static_cast<std::int64_t>(sums.size()) / rows;
    const bool holdRight = count <= rows;
    Values held;
    for (std::int64_t index = 0; index < std::min(rows, count); ++index) {
        held.push_back(holdRight ? right(index) : left(index));
    }
    for (std::int64_t passing = 0; passing < std::max(rows, count); ++passing) {
        Value value = holdRight ? left(passing) : right(passing);
        for (std::int64_t index = 0; index < std::min(rows, count); ++index) {
            Value& sum = sums[holdRight ? passing * count + index : index * count + passing];
            sum = multiplier.multiplyAdd(holdRight ? value : held[index], holdRight ? held[index] : value, sum);
        }
    }
}

Outline::Block nameDepthLoop(const Job& job, const std::string& steps, std::int64_t unroll) {
    return {job.outline, true, "for k",
            concat(" in 0..", steps, unroll > 1 ? concat(":  # unrolled by ", unroll) : ":")};
}

Values accumulateTile(const Job& job, const TileOperands& operands, std::int64_t unroll, const Values& sums) {
    Code& code = job.code;
    const Vectors& vectors = job.vectors;
    const std::optional<PrefetchStream>& prefetch = operands.prefetch;
    const auto named = nameDepthLoop(job, concat(operands.depth), unroll);
    if (prefetch) {
        job.outline.line(prefetch->cache == Vectors::Cache::First ? "prefetch further on in "
                                                                  : "prefetch the next panel of ",
                         job.rightName());
    }
    job.outline.line("sums += ", concat(job.leftName(), "[", operands.left.size(), ", k] * ", job.rightName(), "[k, ",
                                        operands.rightWidth, "]"));
    const std::int64_t strips = operands.stripCells > 0 ? operands.rightWidth / vectors.lanes : 1;
    const Multiplier multiplier(vectors, operands.micro);
    const std::int64_t rows = std::ssize(operands.left);
    const bool squares = operands.micro.instruction == MicroKernel::SignedBytes && vectors.isa.includes(Isa::I8mm) &&
                         unroll % 2 == 0 && rows > 1;
    const auto addSteps = [&](const std::vector<Ptr>& left, const Ptr& right, const Ptr& ahead, std::int64_t steps,
                              Values& into) {
        std::int64_t fetched = 0;
        for (std::int64_t step = 0; step < steps; ++step) {
            const auto rightAt = [&](std::int64_t later, std::int64_t at) {
                return operands.loadRight(vectors, right + (step + later) * operands.rightStride, at);
            };
            if (!squares || steps < unroll) {
                addOuterProduct(
                    vectors, rows, [&](std::int64_t row) { return multiplier.left(left[row] + step); },
                    [&](std::int64_t at) { return rightAt(0, at); }, into, operands.micro);
            } else if (step % 2 == 0) {
                multiplier.addSquares(advanced(left, step), rightAt, into);
            }
            if (!prefetch) {
                continue;
            }
            // Of a strided stream, only the tile's own columns are wanted.
            const std::int64_t first = step * prefetch->cellsPerStep;
            const std::int64_t end = first + std::min(prefetch->cellsPerStep, operands.rightWidth);
            for (fetched = std::max(fetched, first); fetched < end; fetched += operands.micro.cellsPerLine()) {
                for (std::int64_t strip = 0; strip < strips; ++strip) {
                    vectors.prefetch(ahead + (fetched + strip * operands.stripCells), prefetch->cache);
                }
            }
        }
    };

    // The pointers ride along with the sums, so that an iteration needs an addition for each and no multiplication.
    const std::int64_t aheadStep = prefetch ? prefetch->cellsPerStep : 0;
    const Ptr ahead = prefetch ? prefetch->from : operands.right;
    const std::int64_t looped = operands.depth / unroll * unroll;
    Values carried = sums;
    if (squares) {
        multiplier.swapSquares(rows, carried);
    }
    carried.push_back(operands.right.value());
    carried.push_back(ahead.value());
    const std::vector<Ptr> left = advanced(operands.left, operands.leftOffset);
    carried = code.loop(0, looped, unroll, carried, [&](const Int& step, Values state) {
        const Ptr rightNow = operands.right.at(state[sums.size()]);
        const Ptr aheadNow = ahead.at(state[sums.size() + 1]);
        state.resize(sums.size());
        addSteps(advanced(left, step), rightNow, aheadNow, unroll, state);
        state.push_back((rightNow + unroll * operands.rightStride).value());
        state.push_back((aheadNow + unroll * aheadStep).value());
        return state;
    });
    const Ptr rightNow = operands.right.at(carried[sums.size()]);
    const Ptr aheadNow = ahead.at(carried[sums.size() + 1]);
    carried.resize(sums.size());
    if (squares) {
        multiplier.swapSquares(rows, carried);
    }
    addSteps(advanced(left, looped), rightNow, aheadNow, operands.depth - looped, carried);
    return carried;
}

PrefetchStream prefetchAhead(const TileOperands& operands) {
    constexpr std::int64_t linesAhead = 32;
    const std::int64_t steps =
        std::max<std::int64_t>(8, linesAhead * operands.micro.cellsPerLine() / operands.rightStride);
    return {operands.right + steps * operands.rightStride, operands.rightStride, Vectors::Cache::First};
}

PrefetchStream prefetchShare(const TileOperands& operands, const Ptr& next, std::int64_t steps, const Int& tile,
                             std::int64_t tiles) {
    const std::int64_t cellsPerStep = divideUp(operands.rightStride, tiles);
    return {next + tile * (steps * cellsPerStep), cellsPerStep, Vectors::Cache::Second};
}

std::vector<Ptr> evenRows(const Ptr& first, std::int64_t count, const Int& stride) {
    std::vector<Ptr> rows;
    rows.reserve(static_cast<std::size_t>(count));
    for (std::int64_t row = 0; row < count; ++row) {
        rows.push_back(row == 0 ? first : rows.back() + stride);
    }
    return rows;
}

} // namespace tw
