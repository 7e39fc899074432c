// Depthwise convolution. Vectors run along the channels, and a tile is a few neighbouring pixels of one output line.
// Nothing is copied: tiles at the left and right borders have code of their own that leaves out the padding's taps.
// Small groups work the same way: a vector holds several, and each of a group's input channels is spread over its
// lanes.
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/vector_math.h"

#include <map>

namespace tw {
namespace {

/// For each input pixel that a tile reads, counted from its first window's start: the (pixel, tap) pairs that use it.
using Uses = std::map<std::int64_t, std::vector<std::pair<std::int64_t, std::int64_t>>>;

Uses usesOf(const ConvAxis& w, std::int64_t start, std::int64_t size) {
    Uses uses;
    for (std::int64_t pixel = 0; pixel < size; ++pixel) {
        for (std::int64_t tap = 0; tap < w.kernel; ++tap) {
            const std::int64_t offset = pixel * w.stride + tap * w.dilation;
            const std::int64_t x = start * w.stride - w.padBefore + offset;
            if (x >= 0 && x < w.size) {
                uses[offset].emplace_back(pixel, tap);
            }
        }
    }
    return uses;
}

/// The same tiles, in runs that meet the border alike.
Tiling splitAtBorders(const Tiling& tiles, const ConvAxis& w) {
    Tiling split;
    for (const TileRun& run : tiles.runs) {
        std::optional<Uses> previous;
        for (std::int64_t tile = 0; tile < run.count; ++tile) {
            Uses uses = usesOf(w, run.start + tile * run.size, run.size);
            if (uses == previous) {
                ++split.runs.back().count;
            } else {
                split.append(1, run.size);
                previous = std::move(uses);
            }
        }
    }
    return split;
}

/// The input channels of the groups that make so many output channels.
Int inputChannelsOf(const Conv2d& conv, const Int& outputs) {
    return conv.ci == conv.co ? outputs : outputs / (conv.co / conv.groups) * (conv.ci / conv.groups);
}

/// Bytes become floats, less their zero, so that padding adds nothing to a sum.
Value loadInput(const Job& job, const Ptr& first, std::int64_t count, Value zero) {
    const ElementType type = job.plan.op.format.x;
    Value values = emitConversion(job.vectors, job.vectors.of(type).load(first, count), type, ElementType::F32);
    return zero != nullptr ? job.vectors.subtract(values, zero) : values;
}

/// For each of `count` output channels, that member of its group's input channels.
Value loadMember(const Job& job, const Ptr& first, std::int64_t count, std::int64_t member, Value zero) {
    const Vectors& vectors = job.vectors;
    const Conv2d& conv = job.plan.conv();
    const std::int64_t floats = inputChannelsOf(conv, std::min(count, vectors.lanes)).known().value();
    Value low = loadInput(job, first, floats, zero);
    if (conv.ci == conv.groups && conv.co == conv.groups) {
        return low;
    }
    Value high =
        floats > vectors.lanes ? loadInput(job, first + vectors.lanes, floats - vectors.lanes, zero) : vectors.zero();
    return vectors.shuffle(
        low, high, [&](std::int64_t lane) { return lane / (conv.co / conv.groups) * job.plan.product.depth + member; });
}

/// Adds one line of the window. `input` is where the first pixel's window starts on that line.
Values addLine(const Job& job, const Tile& pixels, const Tile& channels, const Ptr& input, const Ptr& weights,
               Values sums) {
    const Vectors& vectors = job.vectors;
    const Conv2d& conv = job.plan.conv();
    const std::int64_t members = job.plan.product.depth;
    const std::int64_t width = job.plan.wholeVectors(channels.size);
    const std::int64_t perPixel = width / vectors.lanes;
    Value zero = job.plan.op.format.hasIntegerSums() ? vectors.broadcast(job.ranges + 1) : nullptr;
    const std::int64_t freeRegisters = job.plan.target.vectorRegisters() - std::ssize(sums) - (zero != nullptr ? 2 : 1);
    const auto named = job.outline.loop("window_x", conv.w.kernel, "unrolled");
    job.outline.line("sums += X * W  # channel by channel");
    const auto addMember = [&](std::int64_t at, std::int64_t member) {
        // Weights that find no register are read again for each use.
        const auto weight = [&](std::int64_t tap) {
            return vectors.load(weights + ((tap * members + member) * width + at));
        };
        Values held;
        for (std::int64_t tap = 0; tap < std::min(conv.w.kernel, freeRegisters); ++tap) {
            held.push_back(weight(tap));
        }
        for (const auto& [offset, users] : usesOf(conv.w, pixels.firstStart, pixels.size)) {
            Value value = loadMember(job, input + (offset * conv.ci + inputChannelsOf(conv, at)), channels.size - at,
                                     member, zero);
            for (const auto& [pixel, tap] : users) {
                Value& sum = sums[pixel * perPixel + at / vectors.lanes];
                sum = vectors.multiplyAdd(value, tap < freeRegisters ? held[tap] : weight(tap), sum);
            }
        }
    };
    for (std::int64_t at = 0; at < channels.size; at += vectors.lanes) {
        for (std::int64_t member = 0; member < members; ++member) {
            addMember(at, member);
        }
    }
    return sums;
}

/// Fetches as much of an input line as one tile moves on by.
void prefetchLine(const Job& job, const Tile& pixels, const Tile& channels, const Ptr& line) {
    for (std::int64_t pixel = 0; pixel < pixels.size * std::min<std::int64_t>(job.plan.conv().w.stride, 2); ++pixel) {
        for (std::int64_t at = 0; at < channels.size; at += floatsPerCacheLine) {
            job.vectors.prefetch(line + (pixel * job.plan.conv().ci + at), Vectors::Cache::Second);
        }
    }
}

void emitOutputLine(const Job& job, const Int& line, const Tiling& pixelTiles, const Range& pixelBlock,
                    const Range& channelBlock) {
    const Plan& plan = job.plan;
    const ConvAxis& h = plan.conv().h;
    const ConvAxis& w = plan.conv().w;
    const std::int64_t pixelStride = plan.conv().ci;
    const std::int64_t lineStride = w.size * pixelStride;
    const Int top = line % h.outputs() * h.stride - h.padBefore;
    const auto tapsAbove = [&](std::int64_t edge) { return (max(edge - top, 0) + (h.dilation - 1)) / h.dilation; };
    const bool padded = h.padded() > h.size;
    const Range taps = padded ? Range{tapsAbove(0), min(tapsAbove(h.size), h.kernel)} : Range{0, h.kernel};
    const Ptr windows = job.input + (line / h.outputs() * h.size + top) * lineStride + -w.padBefore * pixelStride;

    const auto emitTile = [&](const Tile& pixels, const Tile& channels) {
        const Ptr input =
            windows + (pixels.start * (w.stride * pixelStride) + inputChannelsOf(plan.conv(), channels.start));
        const Ptr weights = job.weights + channels.start * (plan.product.taps * plan.product.depth);
        const OutputTile output(job, pixels.movedBy(line * w.outputs()), channels);
        output.prefetch();
        if (plan.schedule.prefetch != Prefetch::None) {
            // Only the window's lowest lines are new to the cache.
            const std::int64_t tilesAhead = plan.schedule.prefetch == Prefetch::Next ? 2 : 1;
            job.outline.line(tilesAhead == 1 ? "prefetch X, 1 tile ahead" : "prefetch X, 2 tiles ahead");
            const Ptr right = input + (tilesAhead * pixels.size * w.stride + w.reach() - w.stride) * pixelStride;
            for (std::int64_t line = 1; line <= std::min<std::int64_t>(h.stride, 2); ++line) {
                prefetchLine(job, pixels, channels, right + (h.reach() - line) * lineStride);
            }
        }
        const bool integers = plan.op.format.hasIntegerSums();
        const Values sums =
            job.code.loop(taps.begin, taps.end, 1, output.start(!integers), [&](const Int& y, const Values& sofar) {
                const auto named = job.outline.loop("window_y", h.kernel);
                const Ptr inputLine = input + y * (h.dilation * lineStride);
                return addLine(job, pixels, channels, inputLine,
                               weights + y * (w.kernel * plan.product.depth * plan.wholeVectors(channels.size)), sofar);
            });
        integers ? output.finishIntegers(sums, ElementType::F32) : output.finish(sums);
    };
    job.forEachTile(plan.schedule.tileOrder, pixelTiles, pixelBlock, channelBlock, emitTile);
}

void emitDepthwise(const Job& job) {
    const Tiling pixelTiles = splitAtBorders(job.plan.rows.tiles, job.plan.conv().w);
    job.forEachColumnBlock([&](const Range& channelBlock) {
        job.forEachRowBlock([&](const Range& pixelBlock) {
            job.forEachBatch([&](const Int& line) { emitOutputLine(job, line, pixelTiles, pixelBlock, channelBlock); });
        });
    });
}

} // namespace

const Emitter depthwiseEmitter = {emitDepthwise, packPanels};

} // namespace tw
