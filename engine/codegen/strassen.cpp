// One level of Strassen's algorithm: seven products of half the size, in place of eight.
// The columns and the depth are cut in the middle. The rows are taken in neighbouring pairs, which keeps a block's
// inputs and outputs together; an odd last row is paired with itself.
#include "engine/codegen/epilogue.h"
#include "engine/codegen/transformed_product.h"
#include "engine/codegen/transforms.h"

#include <array>

namespace tw {
namespace {

class StrassenProduct {
public:
    StrassenProduct(const Job& job, const Int& batch)
        : job_(job), vectors_(job.vectors), half_(job.plan.product), whole_(productOf(job.plan.op, Algorithm::Direct)),
          scratch_(job.plan.scratch()), batch_(batch) {}

    void emit() const {
        emitTransformedProduct(
            job_, {.input = [this](const Int& pair, const Ptr& to) { transformInput(pair, to); },
                   .right = [this](const Range& columnTiles, const Ptr& to) { transformRight(columnTiles, to); },
                   .output = [this](const Int& pair, const Range& columns,
                                    const Ptr& from) { transformOutput(pair, columns, from); }});
    }

private:
    std::array<Int, 2> rowsOf(const Int& pair) const {
        const Int second = whole_.rows % 2 == 0 ? pair * 2 + 1 : min(pair * 2 + 1, whole_.rows - 1);
        return {batch_ * whole_.rows + pair * 2, batch_ * whole_.rows + second};
    }

    Values quarters(const Ptr& top, const Ptr& bottom, std::int64_t across, std::int64_t count) const {
        return {vectors_.load(top, count), vectors_.load(top + across, count), vectors_.load(bottom, count),
                vectors_.load(bottom + across, count)};
    }

    void transformInput(const Int& pair, const Ptr& to) const {
        const std::array<Int, 2> rows = rowsOf(pair);
        const Ptr top = job_.input + rows[0] * whole_.depth;
        const Ptr bottom = job_.input + rows[1] * whole_.depth;
        vectors_.forEach(half_.depth, [&](const Int& at, std::int64_t count) {
            const Values values = quarters(top + at, bottom + at, half_.depth, count);
            vectors_.storeEach(transformQuarters(vectors_, Transform::Input, values), to + at, scratch_.leftPlane);
        });
    }

    void transformRight(const Range& columnTiles, const Ptr& to) const {
        const Tiling& tiles = job_.plan.columns.tiles;
        const Int firstColumn = elementsOf(tiles, columnTiles).begin;
        const Ptr right = job_.weights + batch_ * (whole_.depth * whole_.columns);
        job_.code.loop(0, half_.depth, 1, [&](const Int& step) {
            forEachTile(job_.code, tiles, columnTiles, [&](const Tile& column) {
                const Ptr top = right + (step * whole_.columns + column.start);
                const Ptr bottom = top + half_.depth * whole_.columns;
                const Ptr panel = to + ((column.start - firstColumn) * half_.depth + step * column.size);
                // The hardware does not follow a walk down the rows of a wide matrix.
                constexpr std::int64_t rowsAhead = 4;
                for (std::int64_t at = 0; at < column.size; at += floatsPerCacheLine) {
                    for (const Ptr& quarter : {top, top + half_.columns, bottom, bottom + half_.columns}) {
                        vectors_.prefetch(quarter + (rowsAhead * whole_.columns + at), Vectors::Cache::Second);
                    }
                }
                for (std::int64_t at = 0; at < column.size; at += vectors_.lanes) {
                    const Values values = quarters(top + at, bottom + at, half_.columns, vectors_.lanes);
                    vectors_.storeEach(transformQuarters(vectors_, Transform::Weights, values), panel + at,
                                       scratch_.rightPlane);
                }
            });
        });
    }

    void transformOutput(const Int& pair, const Range& columns, const Ptr& from) const {
        const std::array<Int, 2> rows = rowsOf(pair);
        job_.code.loop(columns.begin, columns.end, vectors_.lanes, [&](const Int& column) {
            const Values products =
                vectors_.loadEach(from + (column - columns.begin), half_.taps, scratch_.productPlane);
            const Values results = transformQuarters(vectors_, Transform::Output, products);
            for (std::int64_t quarter = 0; quarter < 4; ++quarter) {
                const Int channel = column + quarter % 2 * half_.columns;
                const OutputTile output(job_, rows.at(quarter / 2) * whole_.columns + channel, channel, 1,
                                        vectors_.lanes);
                output.store(output.finish(output.addBias({results[quarter]})));
            }
        });
    }

    const Job& job_;
    const Vectors& vectors_;
    const Product& half_;
    const Product whole_;
    const ScratchLayout scratch_;
    const Int batch_;
};

} // namespace

void emitStrassen(const Job& job) {
    job.code.loop(job.share.batches.begin, job.share.batches.end, 1,
                  [&](const Int& batch) { StrassenProduct(job, batch).emit(); });
}

} // namespace tw
