// Winograd convolution: each of the product's rows is a patch of the image.
#include "engine/compiler/llvm/epilogue.h"
#include "engine/compiler/llvm/transforms.h"
#include "engine/compiler/llvm/winograd_guard.h"
#include "engine/compiler/llvm/winograd_products.h"

namespace tw {
namespace {

class WinogradConvolution {
public:
    explicit WinogradConvolution(const Job& job)
        : job_(job), code_(job.code), vectors_(job.vectors), plan_(job.plan), conv_(plan_.conv()),
          scratch_(plan_.scratch()), patches_(job), guard_(job, patches_), edge_(patches_.edge) {}

    /// One block of patches at a time, so that it stays in the cache from its first transform to its last.
    void emit() {
        forEachBlock(code_, plan_.rows, job_.share.rowTiles, [&](const Range& rowTiles) {
            const Range patches = elementsOf(plan_.rows.tiles, rowTiles);
            const auto findingOf = [&](const Int& patch) {
                return job_.scratch + scratch_.findings + (patch - patches.begin);
            };
            code_.loop(patches.begin, patches.end, 1, [&](const Int& patch) {
                const WinogradPatches::Corner corner = patches_.cornerOf(patch);
                patches_.moveTo(corner);
                guard_.inspect(corner, findingOf(patch));
                transformInput(job_.scratch + (patch - patches.begin) * scratch_.leftRowStride);
            });
            forEachBlock(code_, plan_.columns, job_.share.columnTiles, [&](const Range& columnTiles) {
                const Range channels = elementsOf(plan_.columns.tiles, columnTiles);
                emitWinogradProducts(job_, rowTiles, columnTiles);
                code_.loop(patches.begin, patches.end, 1, [&](const Int& patch) {
                    const Int row = (patch - patches.begin) * scratch_.productRowStride;
                    transformOutput(patch, channels, job_.scratch + scratch_.products + row);
                });
            });
            code_.loop(patches.begin, patches.end, 1, [&](const Int& patch) { guard_.mend(patch, findingOf(patch)); });
        });
    }

private:
    void transformInput(const Ptr& to) {
        vectors_.forEach(conv_.ci, [&](const Int& channel, std::int64_t count) {
            const Ptr first = to + channel;
            transformSquare(
                vectors_, Transform::Input, edge_,
                [&](std::int64_t y, std::int64_t x) { return vectors_.load(patches_.pixel(y, x) + channel, count); },
                [&](std::int64_t y, std::int64_t x, Value value) {
                    vectors_.store(value, first + (y * patches_.span + x) * scratch_.leftPlane);
                });
        });
    }

    /// Outputs beyond the image go to the last pixel inside it, whose own value is written later.
    void transformOutput(const Int& patch, const Range& channels, const Ptr& from) {
        const WinogradPatches::Corner corner = patches_.cornerOf(patch);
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
                    return vectors_.load(first + (y * patches_.span + x) * scratch_.productPlane);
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
    const WinogradPatches patches_;
    const WinogradGuard guard_;
    const std::int64_t edge_;
};

} // namespace

void emitWinograd(const Job& job) {
    WinogradConvolution(job).emit();
}

} // namespace tw
