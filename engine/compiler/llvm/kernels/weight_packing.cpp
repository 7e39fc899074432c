// Packing runs once, so these loops are kept small, for the sake of compile time, rather than fast.
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/multiplier.h"
#include "engine/compiler/llvm/vector_math.h"

#include <map>

namespace tw {
namespace {

void forEachRange(Code& code, const Tiling& tiling, const std::function<void(Range)>& body) {
    code.loop(0, tiling.count(), 1, [&](const Int& tile) { body(elementsOf(tiling, {tile, tile + 1})); });
}

void packStrips(const Packing& packing) {
    const Product& product = packing.plan.product;
    const std::int64_t lanes = packing.vectors.lanes;
    packing.code.loop(0, product.columns, lanes, [&](const Int& column) {
        const Ptr strip = packing.to + column / lanes * packing.plan.stripCells();
        packing.code.loop(0, product.depth, 1, [&](const Int& step) {
            packing.putStep(column, min(product.columns - column, lanes), step, 0, strip + step * lanes);
        });
    });
}

ElementType weightTypeOf(const Plan& plan) {
    return constantsOf(plan.op).front().type;
}

Int integerWeightAt(const Packing& packing, const Int& position) {
    Value byte = packing.vectors.of(ElementType::I8).loadScalar(packing.from + position);
    return {packing.code, LLVMBuildSExt(packing.code.builder(), byte, packing.code.indexType(), "")};
}

/// Where a lane's W4 weight lies among its vector's, and what is added to it. See Multiplier::nibbles.
Int nibbleOf(const Int& lane, std::int64_t lanes) {
    return lanes > 8 ? lane % 2 * 8 + lane / 2 : lane;
}

Int nibbleBiasOf(Code& code, const Int& nibble) {
    return code.select(code.equal(nibble % 8, 7), 0, 8);
}

void putNibble(const Packing& packing, const Int& weight, const Ptr& cells, const Int& column) {
    Code& code = packing.code;
    const Vectors bytes = packing.vectors.of(ElementType::U8);
    const std::int64_t lanes = bytes.lanes;
    const Int nibble = nibbleOf(column % lanes, lanes);
    const Int bits = (weight + 16 + nibbleBiasOf(code, nibble)) % 16 * (nibble % 2 * 15 + 1);
    const Ptr place = cells + (column / lanes * lanes + nibble);
    Value narrow = LLVMBuildTrunc(code.builder(), bits.in(code), bytes.elementType(), "");
    bytes.storeScalar(LLVMBuildOr(code.builder(), bytes.loadScalar(place), narrow, ""), place);
}

/// A factor for each weight as Multiplier loads it, and with zeros an addend.
void packBlockScales(const Packing& packing, const Ptr& scales, const Ptr& to) {
    Code& code = packing.code;
    const Vectors& vectors = packing.vectors;
    const Plan& plan = packing.plan;
    const bool inNibbles = plan.micro.weights == Precision::W4;
    const auto real = [&](Value whole) { return LLVMBuildSIToFP(code.builder(), whole, code.floatType(), ""); };
    code.loop(0, plan.product.columns, 1, [&](const Int& column) {
        const Int nibble = nibbleOf(column % vectors.lanes, vectors.lanes);
        const Int shift = inNibbles ? nibble % 8 * 4 : 0;
        Value unit = real(LLVMBuildShl(code.builder(), Int(1).in(code), shift.in(code), ""));
        Value bias = real((inNibbles ? nibbleBiasOf(code, nibble) : 0).in(code));
        code.loop(0, plan.scaleBlocks(), 1, [&](const Int& block) {
            const Int given = column * plan.scaleBlocks() + block;
            const Ptr place = to + ((column / vectors.lanes * plan.scaleBlocks() + block) * plan.floatsPerBlock() +
                                    column % vectors.lanes);
            Value scale = vectors.loadScalar(scales + given);
            vectors.storeScalar(LLVMBuildFDiv(code.builder(), scale, unit, ""), place);
            if (plan.op.format.zeros) {
                Value zero = vectors.add(vectors.loadScalar(packing.zeros + given), bias);
                vectors.storeScalar(LLVMBuildFNeg(code.builder(), vectors.multiply(zero, scale), ""),
                                    place + vectors.lanes);
            }
        });
    });
}

/// What the zeros of X and of W are made up for with.
void packCorrections(const Packing& packing, const Ptr& packed) {
    Code& code = packing.code;
    const Plan& plan = packing.plan;
    const PackedLayout layout = plan.packed();
    const Vectors words = packing.vectors.of(ElementType::I32);
    const std::int64_t terms = termsOf(plan.op);
    if (plan.op.format.zeros) {
        words.store(words.integer(0x01010101), packed + layout.ones);
        packing.vectors.forEach(plan.outputChannels(), [&](const Int& at, std::int64_t count) {
            Value zeros = packing.vectors.load(packing.zeros + at, count);
            words.store(emitOperation(packing.vectors, network::Operation::AsInteger, {zeros}),
                        packed + layout.zeros + at);
        });
    }
    code.loop(0, plan.micro.instruction == MicroKernel::Pairs ? 0 : plan.outputChannels(), 1, [&](const Int& channel) {
        const Values sum = code.loop(0, terms, 1, {Int(0).in(code)}, [&](const Int& term, const Values& sofar) {
            return Values{(Int(code, sofar[0]) + integerWeightAt(packing, channel * terms + term)).in(code)};
        });
        words.storeScalar(LLVMBuildTrunc(code.builder(), sum[0], code.int32Type(), ""),
                          packed + layout.weightSums + channel);
    });
}

} // namespace

Value Packing::floatsAt(const Int& position, std::int64_t count) const {
    const ElementType type = weightTypeOf(plan);
    return emitConversion(vectors, vectors.of(type).load(from + position, count), type, ElementType::F32);
}

void Packing::putStep(const Int& channel, const Int& count, const Int& step, const Int& tap, const Ptr& cells) const {
    const std::int64_t terms = termsOf(plan.op);
    const std::int64_t taps = plainProductOf(plan.op).taps;
    const std::int64_t perStep = plan.micro.termsPerStep();
    const Vectors given = vectors.of(weightTypeOf(plan));
    code.loop(
        step * perStep, perStep == 1 ? step + 1 : min((step + 1) * perStep, terms / taps), 1, [&](const Int& term) {
            code.loop(0, count, 1, [&](const Int& column) {
                const Int position = (channel + column) * terms + term * taps + tap;
                if (plan.micro.weights == Precision::W4) {
                    putNibble(*this, integerWeightAt(*this, position), cells, column);
                } else if (plan.micro.weights == plan.op.format.type) {
                    given.storeScalar(given.loadScalar(from + position),
                                      given.pointer(cells + column) + term % perStep);
                } else {
                    Value zero = plan.op.format.zeros ? vectors.broadcast(zeros + (channel + column)) : vectors.zero();
                    vectors.store(vectors.subtract(floatsAt(position, 1), zero), cells + column, 1);
                }
            });
        });
}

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
    code.loop(0, product.groups, 1, [&](const Int& group) {
        forEachRange(code, packing.plan.depth, [&](const Range& depth) {
            const Int steps = depth.end - depth.begin;
            const Ptr block = packing.to + (group * product.depth + depth.begin) * (product.taps * columns);
            packing.forEachPanel([&](const Range& channels, const Int& width) {
                const Ptr panel = block + channels.begin * steps * product.taps;
                code.loop(0, steps, 1, [&](const Int& step) {
                    code.loop(0, product.taps, 1, [&](const Int& tap) {
                        packing.putStep(group * product.columns + channels.begin, channels.end - channels.begin,
                                        depth.begin + step, tap, panel + (tap * steps + step) * width);
                    });
                });
            });
        });
    });
}

void emitPacking(const Vectors& vectors, const Plan& plan, const Emitter& emitter, Value constants, const Ptr& packed) {
    if (!plan.hasConstantWeights()) {
        return;
    }
    Code& code = vectors.code();
    const PackedLayout layout = plan.packed();
    std::map<std::string, Ptr> given;
    for (const TensorInfo& constant : constantsOf(plan.op)) {
        given.emplace(constant.name,
                      vectors.of(constant.type).pointer(code.pointerEntry(constants, std::ssize(given))));
    }
    const Packing packing{
        code, vectors, plan, given["W"], cellsAt(vectors, plan.micro, packed + layout.weights), given["zeros"]};
    vectors.clear(packed, layout.size);
    emitter.pack(packing);
    if (plan.micro.scalesWeights()) {
        packBlockScales(packing, given.extract("scales").mapped(), packed + layout.blockScales);
    } else if (plan.micro.sumsWords()) {
        packCorrections(packing, packed);
    }
    for (const auto& [name, place] :
         {std::pair("bias", layout.bias), {"slope", layout.slope}, {"scales", layout.scales}}) {
        if (given.contains(name)) {
            vectors.copy(given.at(name), packed + place, plan.outputChannels());
        }
    }
}

} // namespace tw
