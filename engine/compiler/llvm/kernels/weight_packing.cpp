// Packing runs once, so these loops are kept small, for the sake of compile time, rather than fast.
#include "engine/compiler/llvm/kernels/emitters.h"

namespace tw {
namespace {

void forEachRange(Code& code, const Tiling& tiling, const std::function<void(Range)>& body) {
    code.loop(0, tiling.count(), 1, [&](const Int& tile) { body(elementsOf(tiling, {tile, tile + 1})); });
}

void packStrips(const Packing& packing) {
    const Product& product = packing.plan.product;
    const std::int64_t lanes = packing.vectors.lanes;
    const std::int64_t used = product.depth * lanes;
    packing.code.loop(0, product.columns, lanes, [&](const Int& column) {
        const Ptr strip = packing.to + column / lanes * packing.plan.stripFloats();
        packing.code.loop(0, product.depth, 1, [&](const Int& step) {
            const Ptr first = packing.from + (column * product.depth + step);
            const Int count = min(product.columns - column, lanes);
            packing.vectors.gather(first, product.depth, count, strip + step * lanes, lanes);
        });
        packing.vectors.clear(strip + used, packing.plan.stripFloats() - used);
    });
}

} // namespace

void Packing::forEachPanel(const std::function<void(Range channels, Int width)>& body) const {
    forEachRange(code, plan.columns.tiles, [&](const Range& channels) {
        body(channels, (channels.end - channels.begin + (vectors.lanes - 1)) / vectors.lanes * vectors.lanes);
    });
}

void packPanels(const Packing& packing) {
    if (hasOpenRows(packing.plan.op)) {
        packStrips(packing);
        return;
    }
    Code& code = packing.code;
    const Product& product = packing.plan.product;
    const std::int64_t columns = packing.plan.wholeVectors(product.columns);
    const std::int64_t perChannel = product.depth * product.taps;
    code.loop(0, product.groups, 1, [&](const Int& group) {
        forEachRange(code, packing.plan.depth, [&](const Range& depth) {
            const Int steps = depth.end - depth.begin;
            const Ptr block = packing.to + (group * product.depth + depth.begin) * (product.taps * columns);
            packing.forEachPanel([&](const Range& channels, const Int& width) {
                const Ptr panel = block + channels.begin * steps * product.taps;
                const Ptr source = packing.from + ((group * product.columns + channels.begin) * perChannel +
                                                   depth.begin * product.taps);
                code.loop(0, steps, 1, [&](const Int& step) {
                    code.loop(0, product.taps, 1, [&](const Int& tap) {
                        const Ptr first = source + (step * product.taps + tap);
                        packing.vectors.gather(first, perChannel, channels.end - channels.begin,
                                               panel + (tap * steps + step) * width, width);
                    });
                });
            });
        });
    });
}

void emitPacking(Code& code, const Plan& plan, const Emitter& emitter, Value constants, const Ptr& packed) {
    if (!plan.hasConstantWeights()) {
        return;
    }
    const Vectors vectors(code, plan.target);
    const PackedLayout layout = plan.packed();
    vectors.clear(packed, layout.weights);
    vectors.clear(packed + (layout.size - floatsPerCacheLine), floatsPerCacheLine);

    std::int64_t next = 0;
    emitter.pack({code, vectors, plan, code.pointerEntry(constants, next++), packed + layout.weights});
    if (plan.op.epilogue.bias) {
        vectors.copy(code.pointerEntry(constants, next++), packed + layout.bias, plan.outputChannels());
    }
    if (plan.op.epilogue.activation == Activation::PRelu) {
        vectors.copy(code.pointerEntry(constants, next), packed + layout.slope, plan.outputChannels());
    }
}

} // namespace tw
