// The *size* of some pixels is the largest of their values, each times its channel's gain, as a rank. With the gains,
// no change of a channel's units that the weights make up for changes a size. A patch's size is its *peak*.
//
// An output is computed again if its window is far smaller than the peak. Sizing every window would cost too much, so
// the patch is cut into blocks of 2x2 pixels, of which every window holds a whole one. If no block is small, no window
// is. If a block that is not black is smaller still, the peak is an outlier and all outputs are computed again, since
// even those that have it in their window may have a weight of zero for it.
//
// The first row of gains stands for all output channels. An output channel that ignores some input channels can have a
// row of its own, lest large values in those hide an outlier in the others.
//
// A finding is the size below which a window's output is computed again.
#include "engine/compiler/llvm/kernels/winograd.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/kernels/register_tile.h"

#include <bit>
#include <limits>

namespace tw {
namespace {

/// The bits of a float without its sign. They are in the order of the numbers, with NaNs above infinity.
constexpr std::int64_t rankOf(float magnitude) {
    return std::bit_cast<std::int32_t>(magnitude);
}

/// What doubling a number adds to its rank.
constexpr std::int64_t rankOfDoubling = rankOf(2) - rankOf(1);

constexpr std::int64_t noOutput = 0;
constexpr std::int64_t everyOutput = std::numeric_limits<std::uint32_t>::max();

constexpr std::int64_t infinite = rankOf(std::numeric_limits<float>::infinity());

// The transforms multiply by up to 100, so they cannot overflow below 2^120. No larger input has a safe peak.
constexpr std::int64_t largestSafeWeight = rankOf(0x1p120F);
constexpr std::int64_t largestSafePeak = rankOf(0x1p60F);
constexpr std::int64_t smallestGain = rankOf(0x1p-60F);

/// How far a window may lie below the peak: 16 times for F(4x4), and 64 times for F(2x2), which rounds less.
/// In a trained ResNet-18, photographs and drawings reach 10 times.
std::int64_t windowMargin(std::int64_t edge) {
    return (edge == 4 ? 4 : 6) * rankOfDoubling;
}

/// Wider, since a block at the border may be a single pixel.
std::int64_t outlierMargin(std::int64_t edge) {
    return windowMargin(edge) + 2 * rankOfDoubling;
}

Value magnitudesOf(Code& code, Value vector) {
    return code.intrinsic("llvm.fabs", {LLVMTypeOf(vector)}, {vector});
}

Value ranksOf(Code& code, Value magnitudes) {
    LLVMTypeRef type = LLVMVectorType(code.int32Type(), LLVMGetVectorSize(LLVMTypeOf(magnitudes)));
    return LLVMBuildBitCast(code.builder(), magnitudes, type, "");
}

/// Lane by lane, of two vectors of magnitudes. Comparing their ranks as integers never loses a NaN.
Value larger(Code& code, Value a, Value b) {
    Value first = ranksOf(code, a);
    Value larger = code.intrinsic("llvm.smax", {LLVMTypeOf(first)}, {first, ranksOf(code, b)});
    return LLVMBuildBitCast(code.builder(), larger, LLVMTypeOf(a), "");
}

Int largestRank(Code& code, Value magnitudes) {
    Value lanes = ranksOf(code, magnitudes);
    Value largest = code.intrinsic("llvm.vector.reduce.smax", {LLVMTypeOf(lanes)}, {lanes});
    return {code, LLVMBuildZExt(code.builder(), largest, code.indexType(), "")};
}

Value floatOfRank(Code& code, const Int& rank) {
    Value bits = LLVMBuildTrunc(code.builder(), rank.in(code), code.int32Type(), "");
    return LLVMBuildBitCast(code.builder(), bits, code.floatType(), "");
}

Int rankAt(const Vectors& vectors, const Ptr& address) {
    Code& code = *address.code;
    Value bits = LLVMBuildBitCast(code.builder(), vectors.loadScalar(address), code.int32Type(), "");
    return {code, LLVMBuildZExt(code.builder(), bits, code.indexType(), "")};
}

} // namespace

WinogradGuard::WinogradGuard(const Job& job, const WinogradPatches& patches)
    : job_(job), code_(job.code), vectors_(job.vectors), conv_(job.plan.conv()), patches_(patches),
      windowSizes_(code_.table(patches.edge * patches.edge)), planes_(code_.table(winogradWindowTaps)) {}

WinogradGuard::Pixels WinogradGuard::square(const Int& top, const Int& left, std::int64_t side) const {
    Pixels pixels;
    for (std::int64_t index = 0; index < side * side; ++index) {
        // With a stride, the patch's last blocks are one pixel thin.
        const auto inPatch = [&](const Int& at) { return patches_.stride == 1 ? at : min(at, patches_.span - 1); };
        pixels.push_back(patches_.pixel(inPatch(top + index / side), inPatch(left + index % side)));
    }
    return pixels;
}

std::vector<Int> WinogradGuard::sizesOf(const std::vector<Pixels>& squares, const Int& gainRow) const {
    const Ptr row = job_.packed + patches_.gains + gainRow * conv_.ci;
    const auto addChannels = [&](const Int& channel, std::int64_t count, Values sizes) {
        Value gains = vectors_.load(row + channel, count);
        for (std::size_t index = 0; index < squares.size(); ++index) {
            Value largest = nullptr;
            for (const Ptr& pixel : squares[index]) {
                Value next = magnitudesOf(code_, vectors_.load(pixel + channel, count));
                largest = largest == nullptr ? next : larger(code_, largest, next);
            }
            sizes[index] = larger(code_, sizes[index], vectors_.multiply(largest, gains));
        }
        return sizes;
    };
    const Values sizes = vectors_.forEach(conv_.ci, Values(squares.size(), vectors_.zero()), addChannels);
    return transformed(sizes, [&](Value lanes) { return largestRank(code_, lanes); });
}

Int WinogradGuard::findingFor(const WinogradPatches::Corner& corner, const Int& gainRow) const {
    enum Carried { Peak, Least, LeastNotBlack };
    const Values initial = {Int(0).in(code_), Int(infinite).in(code_), Int(infinite).in(code_)};
    const Values found = code_.loop(0, patches_.span, 2, initial, [&](const Int& top, const Values& sofar) {
        std::vector<Pixels> blocks;
        for (std::int64_t left = 0; left < patches_.span; left += 2) {
            blocks.push_back(square(top, left, 2));
        }
        Int peak(code_, sofar[Peak]);
        Int least(code_, sofar[Least]);
        Int leastNotBlack(code_, sofar[LeastNotBlack]);
        Value lineIsUsed = code_.less(top, (corner.height - 1) * patches_.stride + 2);
        std::int64_t left = 0;
        for (const Int& size : sizesOf(blocks, gainRow)) {
            // A block beyond the last output's window stands for no output.
            Value isUsed = code_.both(lineIsUsed, code_.less(left, (corner.width - 1) * patches_.stride + 2));
            const Int counted = code_.select(isUsed, size, infinite);
            peak = max(peak, size);
            least = min(least, counted);
            leastNotBlack = min(leastNotBlack, code_.select(code_.equal(counted, 0), infinite, counted));
            left += 2;
        }
        return Values{peak.in(code_), least.in(code_), leastNotBlack.in(code_)};
    });
    const Int peak(code_, found[Peak]);
    const Int smallWindow = peak - windowMargin(patches_.edge);
    // Windows are sized by the first row of gains alone.
    const Int forSmallBlock = code_.select(code_.equal(gainRow, 0), smallWindow, everyOutput);
    const Int below = code_.select(code_.less({code_, found[Least]}, smallWindow), forSmallBlock, noOutput);
    Value isOutlier = code_.less({code_, found[LeastNotBlack]}, peak - outlierMargin(patches_.edge));
    return code_.select(code_.less(peak, largestSafePeak), code_.select(isOutlier, everyOutput, below), everyOutput);
}

void WinogradGuard::inspect(const WinogradPatches::Corner& corner, const Ptr& finding) const {
    const Int byWeights = code_.select(
        code_.less(rankAt(vectors_, job_.packed + patches_.largestWeight), largestSafeWeight), noOutput, everyOutput);
    const Int gainRows = guardsBands(job_.plan) ? rankAt(vectors_, job_.packed + patches_.gainRows) : 1;
    const Values below = code_.loop(0, gainRows, 1, {byWeights.in(code_)}, [&](const Int& row, const Values& sofar) {
        return Values{max({code_, sofar[0]}, findingFor(corner, row)).in(code_)};
    });
    vectors_.storeScalar(floatOfRank(code_, {code_, below[0]}), finding);
}

void WinogradGuard::mend(const Int& patch, const Ptr& finding) const {
    const Int below = rankAt(vectors_, finding);
    const auto mendOutputs = [&] {
        const Outline::Block named(job_.outline, true, "for each output near a NaN, an infinity or an outlier");
        const WinogradPatches::Corner corner = patches_.cornerOf(patch);
        patches_.moveTo(corner);
        for (std::int64_t tap = 0; tap < winogradWindowTaps; ++tap) {
            code_.setEntry(planes_, tap, Int(patches_.planeOfWindowTap(tap)).in(code_));
        }
        const std::int64_t edge = patches_.edge;
        const auto forEachOutput = [&](const std::function<void(Int y, Int x)>& body) {
            code_.loop(0, corner.height, 1,
                       [&](const Int& y) { code_.loop(0, corner.width, 1, [&](const Int& x) { body(y, x); }); });
        };
        forEachOutput([&](const Int& y, const Int& x) {
            code_.setEntry(windowSizes_, y * edge + x,
                           sizesOf({square(y * patches_.stride, x * patches_.stride, 3)}, 0).front().in(code_));
        });
        // The outputs are the inner loop, so that they share a panel of weights while it is in the cache.
        forEachTile(code_, job_.plan.columns.tiles, job_.columnTiles, [&](const Tile& channels) {
            forEachOutput([&](const Int& y, const Int& x) {
                const Int size = code_.indexEntry(windowSizes_, y * edge + x);
                code_.when(code_.less(size, below), [&] { computeDirectly(corner, y, x, size, channels); }, [] {});
            });
        });
    };
    code_.when(code_.equal(below, noOutput), [] {}, mendOutputs);
}

void WinogradGuard::computeDirectly(const WinogradPatches::Corner& corner, const Int& y, const Int& x,
                                    const Int& windowSize, const Tile& channels) const {
    const OutputTile output(job_, Tile{0, patches_.lineOf(corner, y) + patches_.columnOf(corner, x), 1}, channels);
    const std::int64_t width = job_.plan.wholeVectors(channels.size);
    const auto addTap = [&](const Int& tap, const Values& sums) {
        const auto named = job_.outline.loop("window_tap", winogradWindowTaps);
        const TileOperands operands{
            .left = {patches_.pixel(y * patches_.stride + tap / 3, x * patches_.stride + tap % 3)},
            .right = winogradPanel(job_, code_.indexEntry(planes_, tap), channels.start),
            .rightStride = width,
            .rightWidth = width,
            .depth = conv_.ci};
        return accumulateTile(job_, operands, 1, sums);
    };
    // A window of zeros sums to zero, and one with a NaN to NaN: to its size. So black and masked regions stay cheap.
    const Values known(output.size(), vectors_.splat(floatOfRank(code_, windowSize)));
    const Values sums = code_.when(code_.within(windowSize - 1, infinite), known, [&](const Values&) {
        return code_.loop(0, winogradWindowTaps, 1, output.start(false), addTap);
    });
    output.finish(output.addBias(sums));
}

void packWinogradGains(const Packing& packing) {
    Code& code = packing.code;
    const Vectors& vectors = packing.vectors;
    const Conv2d& conv = packing.plan.conv();
    const WinogradLayout layout(packing.plan);
    const Ptr packed = packing.to + -packing.plan.packed().weights;
    const Ptr gains = packed + layout.gains;
    const auto store = [&](const Int& word, const Ptr& to) { vectors.storeScalar(floatOfRank(code, word), to); };
    const auto largestOver = [&](std::int64_t count, const std::function<Int(Int)>& term) {
        return Int(code, code.loop(0, count, 1, {Int(0).in(code)}, [&](const Int& index, const Values& sofar) {
            return Values{max({code, sofar[0]}, term(index)).in(code)};
        })[0]);
    };
    const auto largestTap = [&](const Int& output, const Int& channel) {
        const Int window = (output * conv.ci + channel) * winogradWindowTaps;
        const auto addTaps = [&](const Int& at, std::int64_t count, const Values& largest) {
            return Values{larger(code, largest[0], magnitudesOf(code, packing.floatsAt(window + at, count)))};
        };
        return largestRank(code, vectors.forEach(winogradWindowTaps, {vectors.zero()}, addTaps)[0]);
    };

    const Int largestWeight = largestOver(conv.ci, [&](const Int& channel) {
        const Int largest = largestOver(conv.co, [&](const Int& output) { return largestTap(output, channel); });
        // Finite and not zero, so that a size is NaN only where an input is.
        store(min(max(largest, smallestGain), infinite - 1), gains + channel);
        return largest;
    });
    store(largestWeight, packed + layout.largestWeight);

    // Each output channel's row is written, and then kept only if it ignores a channel that another reads.
    const auto addRow = [&](const Int& output, const Values& rowsSoFar) {
        const Int row(code, rowsSoFar[0]);
        const Int ignoresOne = largestOver(conv.ci, [&](const Int& channel) {
            const Int gain = largestTap(output, channel);
            store(gain, gains + (row * conv.ci + channel));
            Value isRead = code.less(smallestGain, rankAt(vectors, gains + channel));
            return code.select(code.both(isRead, code.equal(gain, 0)), 1, 0);
        });
        return Values{(row + ignoresOne).in(code)};
    };
    const Values rows = code.loop(0, guardsBands(packing.plan) ? conv.co : 0, 1, {Int(1).in(code)}, addRow);
    store({code, rows[0]}, packed + layout.gainRows);
}

} // namespace tw
