// Winograd convolution: each of the product's rows is a patch of the image.
#include "engine/compiler/llvm/kernels/winograd.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/kernels/register_tile.h"

#include <utility>

namespace tw {
namespace {

/// Multiplies a block's transformed inputs by the transformed weights, from scratch to scratch: a product for each tap.
struct BlockProducts {
    const Job& job;
    const ScratchLayout& scratch;
    const WinogradLayout& layout;
    Range rowTiles, rows, columns;

    Ptr panel(const Int& tap, const Int& column) const { return winogradPanel(job, planeOfPoint(layout, tap), column); }

    /// The panel that takes this one's place in the cache.
    Ptr nextPanel(const Int& tap, const Tile& column) const {
        Code& code = job.code;
        Value moreTaps = code.less(tap + 1, job.plan.product.taps);
        const Range share = elementsOf(job.plan.columns.tiles, job.columnTiles);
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
        job.outline.line("sums[", concat(row.size, " x ", column.size, "] = 0"));
        const Values zeros(static_cast<std::size_t>(row.size * perRow), vectors.zero());
        const Values sums = accumulateTile(job, operands, plan.schedule.unroll, zeros);
        job.outline.line("products = sums");
        const Ptr results = job.scratch + scratch.products +
                            (tap * scratch.productPlane + firstRow * plan.blockWidth() + column.start - columns.begin);
        for (std::int64_t sum = 0; sum < row.size * perRow; ++sum) {
            vectors.store(sums[sum], results + (sum / perRow * plan.blockWidth() + sum % perRow * vectors.lanes));
        }
    }

    void emit(const Range& columnTiles) const {
        const Plan& plan = job.plan;
        const auto named = job.outline.loop("product", plan.product.taps, "of the transformed operands");
        job.code.loop(0, plan.product.taps, 1, [&](const Int& tap) {
            job.forEachTile(plan.schedule.tileOrder, plan.rows.tiles, rowTiles, columnTiles,
                            [&](const Tile& row, const Tile& column) { emitTile(tap, row, column); });
        });
    }
};

class WinogradConvolution {
public:
    explicit WinogradConvolution(const Job& job)
        : job_(job), code_(job.code), vectors_(job.vectors), plan_(job.plan), conv_(plan_.conv()),
          scratch_(plan_.scratch()), patches_(job), guard_(job, patches_), edge_(patches_.edge) {}

    /// One block of patches at a time, so that it stays in the cache from its first transform to its last.
    void emit() {
        job_.forEachRowBlock([&](const Range& rowTiles) {
            const Range patches = elementsOf(plan_.rows.tiles, rowTiles);
            const auto findingOf = [&](const Int& patch) {
                return job_.scratch + scratch_.other + (patch - patches.begin);
            };
            forEachPatch(patches, "into the transform", [&](const Int& patch) {
                const WinogradPatches::Corner corner = patches_.cornerOf(patch);
                patches_.moveTo(corner);
                guard_.inspect(corner, findingOf(patch));
                transformInput(job_.scratch + (patch - patches.begin) * scratch_.leftRowStride);
            });
            job_.forEachColumnBlock([&](const Range& columnTiles) {
                const Range channels = elementsOf(plan_.columns.tiles, columnTiles);
                BlockProducts{job_,
                              scratch_,
                              patches_,
                              rowTiles,
                              elementsOf(plan_.rows.tiles, rowTiles),
                              elementsOf(plan_.columns.tiles, columnTiles)}
                    .emit(columnTiles);
                forEachPatch(patches, "out of the transform", [&](const Int& patch) {
                    const Int row = (patch - patches.begin) * plan_.blockWidth();
                    transformOutput(patch, channels, job_.scratch + scratch_.products + row);
                });
            });
            forEachPatch(patches, "the guard", [&](const Int& patch) { guard_.mend(patch, findingOf(patch)); });
        });
    }

private:
    void forEachPatch(const Range& patches, const char* remark, const std::function<void(Int)>& body) {
        const std::int64_t most = std::min(plan_.rows.blockExtent(), plan_.product.rows);
        const Outline::Block named(job_.outline, true, concat("for patch in 0..", most, ":  # ", remark), "");
        code_.loop(patches.begin, patches.end, 1, body);
    }

    void transformInput(const Ptr& to) {
        job_.outline.line(concat("scratch = winograd_", edge_, "x", edge_, "(X)"));
        vectors_.forEach(conv_.ci, [&](const Int& channel, std::int64_t count) {
            const Ptr first = to + channel;
            const auto placeOf = [&](std::int64_t y, std::int64_t x) {
                return first + (y * patches_.span + x) * scratch_.leftPlane;
            };
            // So large a patch would spill more than the page of stack that Windows allows.
            const SquareReader readBack = [&](std::int64_t y, std::int64_t x) { return vectors_.load(placeOf(y, x)); };
            transformSquare(
                vectors_, Transform::Input, patches_,
                [&](std::int64_t y, std::int64_t x) { return vectors_.load(patches_.pixel(y, x) + channel, count); },
                [&](std::int64_t y, std::int64_t x, Value value) { vectors_.store(value, placeOf(y, x)); },
                patches_.span > 6 ? readBack : SquareReader());
        });
    }

    /// Outputs beyond the image go to the last pixel inside it, whose own value is written later.
    void transformOutput(const Int& patch, const Range& channels, const Ptr& from) {
        const WinogradPatches::Corner corner = patches_.cornerOf(patch);
        std::vector<Int> lines;
        std::vector<Int> pixels;
        for (std::int64_t step = 0; step < edge_; ++step) {
            lines.push_back(patches_.lineOf(corner, min(step, corner.height - 1)));
            pixels.push_back(patches_.columnOf(corner, min(step, corner.width - 1)));
        }
        job_.outline.line(concat("sums = inverse_winograd_", edge_, "x", edge_, "(products)"));
        const auto transformVector = [&](const Int& channel, std::int64_t count) {
            const Ptr first = from + (channel - channels.begin);
            // An exponential is done for the whole patch at once, and any other epilogue as each output is ready.
            const std::int64_t together = plan_.op.epilogue.hasExponential() ? edge_ * edge_ : 1;
            std::vector<Int> rows;
            Values sums;
            transformSquare(
                vectors_, Transform::Output, patches_,
                [&](std::int64_t y, std::int64_t x) {
                    return vectors_.load(first + (y * patches_.span + x) * scratch_.productPlane);
                },
                [&](std::int64_t y, std::int64_t x, Value value) {
                    rows.push_back(lines[y] + pixels[x]);
                    sums.push_back(value);
                    if (std::ssize(sums) == together) {
                        const OutputTile output(job_, std::exchange(rows, {}), {0, channel, count});
                        output.finish(output.addBias(std::exchange(sums, {})));
                    }
                });
        };
        const std::int64_t whole = conv_.co / vectors_.lanes * vectors_.lanes;
        code_.loop(channels.begin, min(channels.end, whole), vectors_.lanes,
                   [&](const Int& channel) { transformVector(channel, vectors_.lanes); });
        if (whole < conv_.co) {
            code_.when(code_.less(whole, channels.end), [&] { transformVector(whole, conv_.co - whole); }, [] {});
        }
    }

    const Job& job_;
    Code& code_;
    const Vectors& vectors_;
    const Plan& plan_;
    const Conv2d& conv_;
    const ScratchLayout scratch_;
    const WinogradPatches patches_;
    const WinogradGuard guard_;
    const std::int64_t edge_;
};

/// The nine taps are gathered into the first planes, and then transformed where they lie.
void packWinograd(const Packing& packing) {
    Code& code = packing.code;
    const Vectors& vectors = packing.vectors;
    const Product& product = packing.plan.product;
    const WinogradLayout layout(packing.plan);
    const std::int64_t plane = packing.plan.wholeVectors(product.columns) * product.depth;
    const auto transformInPlace = [&](const Ptr& first) {
        transformSquare(
            vectors, Transform::Weights, layout,
            [&](std::int64_t y, std::int64_t x) {
                Value weights = vectors.load(first + (y * 3 + x) * plane);
                if (const std::int64_t kept = layout.planeOfWindowTap(y * 3 + x); kept >= layout.side * layout.side) {
                    vectors.store(weights, first + kept * plane);
                }
                return weights;
            },
            [&](std::int64_t y, std::int64_t x, Value value) {
                vectors.store(value, first + (y * layout.side + x) * plane);
            });
    };
    packing.forEachPanel([&](const Range& channels, const Int& width) {
        const Ptr panel = packing.to + channels.begin * product.depth;
        code.loop(0, winogradWindowTaps, 1, [&](const Int& tap) {
            code.loop(0, product.depth, 1, [&](const Int& step) {
                packing.putStep(channels.begin, channels.end - channels.begin, step, tap,
                                panel + (tap * plane + step * width));
            });
        });
        code.loop(0, width * product.depth, vectors.lanes, [&](const Int& at) { transformInPlace(panel + at); });
    });
    packWinogradGains(packing);
}

void emitWinograd(const Job& job) {
    WinogradConvolution(job).emit();
}

} // namespace

const Emitter winogradEmitter = {emitWinograd, packWinograd};

WinogradPatches::WinogradPatches(const Job& job)
    : WinogradLayout(job.plan), job_(job), places_(job.code.table(span * span)) {}

WinogradPatches::Corner WinogradPatches::cornerOf(const Int& patch) const {
    const auto firstAndCount = [&](const ConvAxis& axis, const Int& index) {
        const Int first = index / axis.dilation * (edge * axis.dilation) + index % axis.dilation;
        const bool allAreWhole = axis.outputs() % (edge * axis.dilation) == 0;
        return std::pair(first, allAreWhole ? edge : min((axis.outputs() - 1 - first) / axis.dilation + 1, edge));
    };
    const Conv2d& conv = job_.plan.conv();
    const std::int64_t across = patchesAlong(conv.w, edge);
    const std::int64_t down = patchesAlong(conv.h, edge);
    const Int line = patch / across;
    const auto [y, height] = firstAndCount(conv.h, line % down);
    const auto [x, width] = firstAndCount(conv.w, patch % across);
    return {line / down, y, x, height, width};
}

Int WinogradPatches::lineOf(const Corner& corner, const Int& y) const {
    const Conv2d& conv = job_.plan.conv();
    return (corner.image * conv.h.outputs() + corner.y + y * conv.h.dilation) * conv.w.outputs();
}

Int WinogradPatches::columnOf(const Corner& corner, const Int& x) const {
    return corner.x + x * job_.plan.conv().w.dilation;
}

void WinogradPatches::moveTo(const Corner& corner) const {
    Code& code = job_.code;
    const Conv2d& conv = job_.plan.conv();
    const Ptr outside = code.pointer((job_.packed + zeros).value());
    const Int left = corner.x * stride - conv.w.padBefore;
    code.loop(0, span, 1, [&](const Int& row) {
        const Int y = corner.y * stride + row * conv.h.dilation - conv.h.padBefore;
        const Ptr line = job_.input + ((corner.image * conv.h.size + y) * conv.w.size + left) * job_.inputPitch;
        const Int width = code.select(code.within(y, conv.h.size), conv.w.size, 0);
        for (std::int64_t x = 0; x < span; ++x) {
            const Ptr place = code.select(code.within(left + x * conv.w.dilation, width),
                                          line + x * conv.w.dilation * job_.inputPitch, outside);
            code.setEntry(places_, row * span + x, place.value());
        }
    });
}

} // namespace tw
