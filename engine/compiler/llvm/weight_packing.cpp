// Packing runs once, so these loops are kept small, for the sake of compile time, rather than fast.
#include "engine/compiler/llvm/weight_packing.h"

#include "engine/compiler/llvm/tile_loops.h"
#include "engine/compiler/llvm/transforms.h"
#include "engine/compiler/llvm/vectors.h"
#include "engine/compiler/llvm/winograd_guard.h"

namespace tw {
namespace {

class WeightPacker {
public:
    WeightPacker(Code& code, const Vectors& vectors, const Plan& plan, const Ptr& from, const Ptr& to)
        : code_(code), vectors_(vectors), plan_(plan), product_(plan.product), from_(from), to_(to) {}

    void packPanels() {
        const std::int64_t columns = plan_.wholeVectors(product_.columns);
        const std::int64_t perChannel = product_.depth * product_.taps;
        code_.loop(0, product_.groups, 1, [&](const Int& group) {
            forEachRange(plan_.depth, [&](const Range& depth) {
                const Int steps = depth.end - depth.begin;
                const Ptr block = to_ + (group * product_.depth + depth.begin) * (product_.taps * columns);
                forEachPanel([&](const Range& channels, const Int& width) {
                    const Ptr panel = block + channels.begin * steps * product_.taps;
                    const Ptr source = from_ + ((group * product_.columns + channels.begin) * perChannel +
                                                depth.begin * product_.taps);
                    code_.loop(0, steps, 1, [&](const Int& step) {
                        code_.loop(0, product_.taps, 1, [&](const Int& tap) {
                            const Ptr first = source + (step * product_.taps + tap);
                            gather(first, perChannel, channels.end - channels.begin,
                                   panel + (tap * steps + step) * width, width);
                        });
                    });
                });
            });
        });
    }

    /// The nine taps are gathered into the first planes, and then transformed where they lie.
    void packWinograd() {
        const std::int64_t perChannel = product_.depth * winogradWindowTaps;
        forEachPanel([&](const Range& channels, const Int& width) {
            const Ptr panel = to_ + channels.begin * product_.depth;
            code_.loop(0, winogradWindowTaps, 1, [&](const Int& tap) {
                code_.loop(0, product_.depth, 1, [&](const Int& step) {
                    const Ptr first = from_ + (channels.begin * perChannel + step * winogradWindowTaps + tap);
                    gather(first, perChannel, channels.end - channels.begin, panel + (tap * plane() + step * width),
                           width);
                });
            });
            code_.loop(0, width * product_.depth, vectors_.lanes, [&](const Int& at) { transformInPlace(panel + at); });
        });
    }

    void packDot() {
        const std::int64_t stride = plan_.wholeVectors(product_.depth);
        code_.loop(0, product_.columns, 1, [&](const Int& column) {
            const Ptr first = from_ + column * product_.depth;
            gather(first, 1, product_.depth, to_ + column * stride, stride);
        });
    }

private:
    std::int64_t plane() const { return plan_.wholeVectors(product_.columns) * product_.depth; }

    void transformInPlace(const Ptr& first) {
        const std::int64_t edge = winogradEdge(plan_.schedule.algorithm);
        transformSquare(
            vectors_, Transform::Weights, edge,
            [&](std::int64_t y, std::int64_t x) {
                Value weights = vectors_.load(first + (y * 3 + x) * plane());
                if (const std::int64_t kept = plan_.planeOfWindowTap(y * 3 + x); kept >= product_.taps) {
                    vectors_.store(weights, first + kept * plane());
                }
                return weights;
            },
            [&](std::int64_t y, std::int64_t x, Value value) {
                vectors_.store(value, first + (y * (edge + 2) + x) * plane());
            });
    }

    void forEachRange(const Tiling& tiling, const std::function<void(Range)>& body) {
        code_.loop(0, tiling.count(), 1, [&](const Int& tile) { body(elementsOf(tiling, {tile, tile + 1})); });
    }

    void forEachPanel(const std::function<void(Range channels, Int width)>& body) {
        forEachRange(plan_.columns.tiles, [&](const Range& channels) {
            body(channels, (channels.end - channels.begin + (vectors_.lanes - 1)) / vectors_.lanes * vectors_.lanes);
        });
    }

    /// Lays `count` floats that are `stride` apart side by side, with zeros after them up to `width`.
    void gather(const Ptr& from, std::int64_t stride, const Int& count, const Ptr& to, const Int& width) {
        vectors_.store(vectors_.zero(), to + (width - vectors_.lanes));
        code_.loop(0, count, 1, [&](const Int& index) {
            Value value = vectors_.loadScalar(from + index * stride);
            vectors_.storeScalar(value, to + index);
        });
    }

    Code& code_;
    const Vectors& vectors_;
    const Plan& plan_;
    const Product& product_;
    const Ptr from_;
    const Ptr to_;
};

} // namespace

void emitPacking(Code& code, const Plan& plan, Value constants, const Ptr& packed) {
    if (!plan.hasConstantWeights()) {
        return;
    }
    const Vectors vectors(code, plan.target);
    const PackedLayout layout = plan.packed();
    vectors.clear(packed, layout.weights);
    vectors.clear(packed + (layout.size - floatsPerCacheLine), floatsPerCacheLine);

    std::int64_t next = 0;
    const Ptr weights = code.pointerEntry(constants, next++);
    WeightPacker packer(code, vectors, plan, weights, packed + layout.weights);
    if (isWinograd(plan.schedule.algorithm)) {
        packer.packWinograd();
        emitWinogradGains(code, vectors, plan, weights, packed);
    } else if (plan.schedule.algorithm == Algorithm::Dot) {
        packer.packDot();
    } else {
        packer.packPanels();
    }
    if (plan.op.epilogue.bias) {
        vectors.copy(code.pointerEntry(constants, next++), packed + layout.bias, plan.outputChannels());
    }
    if (plan.op.epilogue.activation == Activation::PRelu) {
        vectors.copy(code.pointerEntry(constants, next), packed + layout.slope, plan.outputChannels());
    }
}

} // namespace tw
