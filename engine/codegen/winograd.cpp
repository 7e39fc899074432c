// Winograd convolution. The product's rows are patches of the image. For one block of patches at a time, so that
// all of it stays in the cache:
//     transform the inputs; then for each block of channels: one product for each tap, and transform the outputs.
#include "engine/codegen/epilogue.h"
#include "engine/codegen/job.h"
#include "engine/codegen/register_tile.h"
#include "engine/codegen/winograd_transforms.h"

namespace tw {
namespace {

class WinogradConvolution {
public:
    explicit WinogradConvolution(const Job& job)
        : job_(job), code_(job.code), vectors_(job.vectors), plan_(job.plan), conv_(plan_.conv()),
          scratch_(plan_.scratch()), edge_(winogradEdge(plan_.schedule.algorithm)),
          places_(code_.table(plan_.product.taps)) {}

    void emit() {
        forEachBlock(code_, plan_.rows, job_.share.rowTiles, [&](const Range& rowTiles) {
            const Range patches = elementsOf(plan_.rows.tiles, rowTiles);
            code_.loop(patches.begin, patches.end, 1, [&](const Int& patch) {
                transformInput(patch, job_.scratch + (patch - patches.begin) * scratch_.leftRowStride);
            });
            forEachBlock(code_, plan_.columns, job_.share.columnTiles, [&](const Range& columnTiles) {
                const Range channels = elementsOf(plan_.columns.tiles, columnTiles);
                code_.loop(0, plan_.product.taps, 1,
                           [&](const Int& tap) { multiply(tap, rowTiles, patches, columnTiles, channels); });
                code_.loop(patches.begin, patches.end, 1, [&](const Int& patch) {
                    transformOutput(patch, channels, products(0, patch - patches.begin));
                });
            });
        });
    }

private:
    /// A patch's image, and its first output there.
    struct Corner {
        Int image, y, x;
    };

    Corner cornerOf(const Int& patch) const {
        const std::int64_t across = divideUp(conv_.w.outputs(), edge_);
        const std::int64_t down = divideUp(conv_.h.outputs(), edge_);
        const Int line = patch / across;
        return {line / down, line % down * edge_, patch % across * edge_};
    }

    Ptr products(const Int& tap, const Int& row) const {
        const Int plane = tap * scratch_.rightPlane;
        return job_.scratch + scratch_.right + (plane + row * scratch_.rightRowStride);
    }

    /// Pixels outside the image point to zeros, so one piece of code serves the borders and the inside.
    void transformInput(const Int& patch, const Ptr& to) {
        const std::int64_t span = edge_ + 2;
        const Corner corner = cornerOf(patch);
        const Ptr zeros = code_.pointer((job_.packed + plan_.packed().zeros).value());
        const Int left = corner.x - conv_.w.padBefore;
        code_.loop(0, span, 1, [&](const Int& row) {
            const Int y = corner.y + row - conv_.h.padBefore;
            const Ptr line = job_.input + ((corner.image * conv_.h.size + y) * conv_.w.size + left) * conv_.ci;
            const Int width = code_.select(code_.within(y, conv_.h.size), conv_.w.size, 0);
            for (std::int64_t x = 0; x < span; ++x) {
                const Ptr pixel = code_.select(code_.within(left + x, width), line + x * conv_.ci, zeros);
                code_.setEntry(places_, row * span + x, pixel.value());
            }
        });
        vectors_.forEach(conv_.ci, [&](const Int& channel, std::int64_t count) {
            const Ptr first = to + channel;
            transformSquare(
                vectors_, Transform::Input, edge_,
                [&](std::int64_t y, std::int64_t x) {
                    return vectors_.load(code_.pointerEntry(places_, y * span + x) + channel, count);
                },
                [&](std::int64_t y, std::int64_t x, Value value) {
                    vectors_.store(value, first + (y * span + x) * scratch_.leftPlane);
                });
        });
    }

    /// The panel that is used after this one.
    Ptr nextPanel(const Int& tap, const Tile& column, const Range& channels) const {
        const Int end = column.start + column.size;
        const Value inBlock = code_.less(end, channels.end);
        const Value moreTaps = code_.less(tap + 1, plan_.product.taps);
        const Range share = elementsOf(plan_.columns.tiles, job_.share.columnTiles);
        const Int nextBlock = code_.select(code_.less(end, share.end), end, share.begin);
        const Int nextTap = code_.select(inBlock, tap, code_.select(moreTaps, tap + 1, 0));
        return panel(nextTap, code_.select(inBlock, end, code_.select(moreTaps, channels.begin, nextBlock)));
    }

    Ptr panel(const Int& tap, const Int& firstChannel) const {
        return job_.weights + (tap * plan_.wholeVectors(conv_.co) + firstChannel) * conv_.ci;
    }

    void multiply(const Int& tap, const Range& rowTiles, const Range& patches, const Range& columnTiles,
                  const Range& channels) {
        const Prefetch prefetch = plan_.schedule.prefetch;
        const Ptr inputs = job_.scratch + tap * scratch_.leftPlane;
        forEachTile(code_, plan_.columns.tiles, columnTiles, [&](const Tile& column) {
            const std::int64_t width = plan_.wholeVectors(column.size);
            const Ptr weights = panel(tap, column.start);
            const Ptr next = prefetch == Prefetch::Next ? nextPanel(tap, column, channels) : Ptr();
            const Ptr results = products(tap, 0) + (column.start - channels.begin);
            forEachTile(code_, plan_.rows.tiles, rowTiles, [&](const Tile& row) {
                const Int firstRow = row.start - patches.begin;
                TileOperands operands{
                    .left = evenRows(inputs + firstRow * scratch_.leftRowStride, row.size, scratch_.leftRowStride),
                    .right = weights,
                    .rightStride = width,
                    .rightWidth = width,
                    .depth = conv_.ci};
                if (prefetch == Prefetch::Next) {
                    operands.prefetch =
                        prefetchShare(operands, next, conv_.ci, row.index - rowTiles.begin, plan_.rows.blockTiles);
                } else if (prefetch == Prefetch::Ahead) {
                    operands.prefetch = prefetchAhead(operands);
                }
                const std::int64_t perRow = width / vectors_.lanes;
                const Values zeros(static_cast<std::size_t>(row.size * perRow), vectors_.zero());
                const Values sums = accumulateTile(code_, vectors_, operands, plan_.schedule.unroll, zeros);
                const Ptr first = results + firstRow * scratch_.rightRowStride;
                for (std::int64_t sum = 0; sum < row.size * perRow; ++sum) {
                    vectors_.store(sums[sum],
                                   first + (sum / perRow * scratch_.rightRowStride + sum % perRow * vectors_.lanes));
                }
            });
        });
    }

    /// Outputs beyond the image go to the last pixel inside it, whose own value is written later.
    void transformOutput(const Int& patch, const Range& channels, const Ptr& from) {
        const Corner corner = cornerOf(patch);
        const auto positions = [&](const Int& first, std::int64_t extent, const Int& before, std::int64_t stride) {
            std::vector<Int> offsets;
            for (std::int64_t step = 0; step < edge_; ++step) {
                const Int position = extent % edge_ == 0 ? first + step : min(first + step, extent - 1);
                offsets.push_back((before + position) * stride);
            }
            return offsets;
        };
        const std::int64_t height = conv_.h.outputs();
        const std::vector<Int> lines = positions(corner.y, height, corner.image * height, conv_.w.outputs() * conv_.co);
        const std::vector<Int> pixels = positions(corner.x, conv_.w.outputs(), 0, conv_.co);

        const auto transformVector = [&](const Int& channel, std::int64_t count) {
            const Ptr first = from + (channel - channels.begin);
            transformSquare(
                vectors_, Transform::Output, edge_,
                [&](std::int64_t y, std::int64_t x) {
                    return vectors_.load(first + (y * (edge_ + 2) + x) * scratch_.rightPlane);
                },
                [&](std::int64_t y, std::int64_t x, Value value) {
                    const OutputTile output(job_, lines[y] + channel + pixels[x], channel, 1, count);
                    output.store(output.finish(output.addBias({value})));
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
    const std::int64_t edge_;
    /// Where each pixel of the current patch is read from.
    const Value places_;
};

} // namespace

void emitWinograd(const Job& job) {
    WinogradConvolution(job).emit();
}

} // namespace tw
