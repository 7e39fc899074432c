// Blocks of a product by cblas_sgemm. It writes the sums to the output, where the epilogue then finishes them.
#include "engine/compiler/families/blas.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/blas_calls.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/epilogue.h"

namespace tw {
namespace {

/// The product of one batch and one group.
class BlasProduct {
public:
    BlasProduct(const Job& job, const Int& batch, const Int& group)
        : job_(job), code_(job.code), plan_(job.plan), product_(plan_.product), batch_(batch), group_(group) {}

    /// What must be copied is copied once, in the outer loop.
    void emit() const {
        if (hasOpenRows(plan_.op)) {
            job_.forEachColumnBlock([&](const Range& columns) {
                const BlasMatrix right = joinedStrips(columns);
                job_.forEachRowBlock([&](const Range& rows) { emitBlock(rows, leftOf(rows), columns, right); });
            });
            return;
        }
        job_.forEachRowBlock([&](const Range& rows) {
            const BlasMatrix left = leftOf(rows);
            job_.forEachColumnBlock([&](const Range& columns) { emitBlock(rows, left, columns, rightOf(columns)); });
        });
    }

private:
    BlasMatrix leftOf(const Range& rowTiles) const {
        const Range rows = job_.rowsOf(rowTiles);
        if (!product_.linear) {
            return gatheredWindows(rows);
        }
        return {job_.input + ((batch_ * product_.rows + rows.begin) * job_.inputPitch + group_ * product_.depth),
                job_.inputPitch};
    }

    /// A row for each pixel, with the channels of each tap, and zeros for those in the padding.
    BlasMatrix gatheredWindows(const Range& pixels) const {
        const ConvAxis& h = plan_.conv().h;
        const ConvAxis& w = plan_.conv().w;
        const std::int64_t depth = product_.depth;
        const Ptr image = job_.input + (batch_ * (h.size * w.size * job_.inputPitch) + group_ * depth);
        const bool linesAreWhole = w.dilation == 1 && job_.inputPitch.known() == depth;
        job_.outline.line("copy each pixel's window to scratch");
        code_.loop(pixels.begin, pixels.end, 1, [&](const Int& pixel) {
            const Int top = pixel / w.outputs() * h.stride - h.padBefore;
            const Int firstX = pixel % w.outputs() * w.stride - w.padBefore;
            code_.loop(0, h.kernel, 1, [&](const Int& line) {
                const Int y = top + line * h.dilation;
                const Ptr to = job_.scratch + ((pixel - pixels.begin) * terms_ + line * (w.kernel * depth));
                const auto copyTaps = [&](const Int& tap, std::int64_t taps, const std::function<void()>& otherwise) {
                    const Int x = firstX + tap * w.dilation;
                    const auto copy = [&] {
                        job_.vectors.copy(image + (y * w.size + x) * job_.inputPitch, to + tap * depth, taps * depth);
                    };
                    code_.when(code_.both(code_.within(y, h.size), code_.within(x, w.size - taps + 1)), copy,
                               otherwise);
                };
                const auto copyEachTap = [&] {
                    code_.loop(0, w.kernel, 1, [&](const Int& tap) {
                        copyTaps(tap, 1, [&] { job_.vectors.clear(to + tap * depth, depth); });
                    });
                };
                linesAreWhole&& w.kernel <= w.size ? copyTaps(0, w.kernel, copyEachTap) : copyEachTap();
            });
        });
        return {job_.scratch, terms_};
    }

    BlasMatrix rightOf(const Range& columnTiles) const {
        const bool isPacked = plan_.hasConstantWeights();
        const std::int64_t stride = isPacked ? blasWeightStride(product_) : product_.columns;
        const Int column = elementsOf(plan_.columns.tiles, columnTiles).begin;
        return {job_.weights + ((isPacked ? group_ : batch_) * (terms_ * stride) + column), stride};
    }

    /// The weights of a layer with open rows lie in strips, which its other kernels read too.
    BlasMatrix joinedStrips(const Range& columnTiles) const {
        const Range columns = elementsOf(plan_.columns.tiles, columnTiles);
        const std::int64_t lanes = job_.vectors.lanes;
        const BlasMatrix joined{job_.scratch + plan_.scratch().right, conflictFree(plan_.blockWidth())};
        job_.outline.line("copy the block of W to scratch");
        code_.loop(columns.begin, columns.end, lanes, [&](const Int& column) {
            const Ptr strip = job_.weights + column / lanes * plan_.stripCells();
            const Ptr to = joined.first + (column - columns.begin);
            code_.loop(0, terms_, 1, [&](const Int& term) {
                job_.vectors.store(job_.vectors.load(strip + term * lanes), to + term * joined.stride);
            });
        });
        return joined;
    }

    void emitBlock(const Range& rowTiles, const BlasMatrix& left, const Range& columnTiles,
                   const BlasMatrix& right) const {
        const Range rows = job_.rowsOf(rowTiles);
        const Range columns = elementsOf(plan_.columns.tiles, columnTiles);
        const auto channelOf = [&](const Int& column) { return group_ * product_.columns + column; };
        const Int firstRow = batch_ * product_.rows;
        const auto placeOf = [&](const Int& row, const Int& column) {
            return job_.output + ((firstRow + row) * job_.outputPitch + channelOf(column));
        };
        job_.outline.line("output = cblas_sgemm(", concat(job_.leftName(), ", ", job_.rightName(), ")"));
        emitSgemm(code_, rows.end - rows.begin, columns.end - columns.begin, terms_, left, right,
                  {placeOf(rows.begin, columns.begin), job_.outputPitch});
        if (plan_.op.epilogue == Epilogue{}) {
            return;
        }
        const Outline::Block named(job_.outline, true, "for each few outputs of the block");
        code_.loop(rows.begin, rows.end, 1, [&](const Int& row) {
            forEachTile(code_, plan_.columns.tiles, columnTiles, [&](const Tile& column) {
                const Ptr place = placeOf(row, column.start);
                job_.outline.line("sums = output");
                Values sums;
                for (std::int64_t at = 0; at < column.size; at += job_.vectors.lanes) {
                    sums.push_back(job_.vectors.load(place + at, column.size - at));
                }
                const OutputTile output(job_, Tile{0, firstRow + row, 1}, column.movedBy(channelOf(0)));
                output.finish(output.addBias(sums));
            });
        });
    }

    const Job& job_;
    Code& code_;
    const Plan& plan_;
    const Product& product_;
    const Int batch_, group_;
    const std::int64_t terms_ = product_.taps * product_.depth;
};

void emitBlas(const Job& job) {
    const std::int64_t groups = job.plan.product.groups;
    withOneBlasThread(job.code, job.plan.target.os, [&] {
        job.forEachBatch([&](const Int& index) {
            const Int batch = index / groups;
            BlasProduct(job, batch, index % groups).emit();
        });
    });
}

void packForBlas(const Packing& packing) {
    if (hasOpenRows(packing.plan.op)) {
        packPanels(packing);
        return;
    }
    const Product& product = packing.plan.product;
    packing.code.loop(0, product.groups * product.taps * product.depth, 1, [&](const Int& row) {
        const Int channel = row / (product.taps * product.depth) * product.columns;
        const Int step = row % product.depth;
        const Int tap = row / product.depth % product.taps;
        packing.putStep(channel, product.columns, step, tap, packing.to + row * blasWeightStride(product));
    });
}

} // namespace

const Emitter blasEmitter = {emitBlas, packForBlas};

} // namespace tw
