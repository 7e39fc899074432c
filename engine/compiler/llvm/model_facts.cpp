// The functions of a compiled model that tell about it, and run on any processor of its family.
#include "engine/base/text.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/model_build.h"
#include "engine/compiler/llvm/set_choice.h"
#include "engine/compiler/program/call_sizes.h"

#include <bit>
#include <cstring>

namespace tw {
namespace {

// Each round of the checksum can be undone, so no change to one word goes unnoticed.
constexpr std::uint64_t checksumFactor = 0x9e3779b97f4a7c15;
constexpr int checksumRotation = 29;

Value emitChecksum(Code& code, Value words, std::int64_t count) {
    return code.loop(0, count, 1, {Int(0).in(code)}, [&](const Int& index, const Values& sofar) {
        Value word = code.indexEntry(words, index).in(code);
        LLVMSetAlignment(word, 1);
        const Int mixed(code, LLVMBuildXor(code.builder(), sofar[0], word, ""));
        Value product = (mixed * std::bit_cast<std::int64_t>(checksumFactor)).in(code);
        return Values{
            code.intrinsic("llvm.fshl", {code.indexType()}, {product, product, Int(checksumRotation).in(code)})};
    })[0];
}

void defineCheck(IrModule& ir, const std::string& name, std::int64_t floats, std::uint64_t checksum) {
    Code code(ir, name, Type::Int32, {Type::Pointer, Type::Index});
    Value fits = code.both(LLVMBuildIsNotNull(code.builder(), code.parameter(0), ""),
                           code.equal({code, code.parameter(1)}, floats * static_cast<std::int64_t>(sizeof(float))));
    Value matches = code.when(fits, {fits}, [&](const Values&) {
        const Int found(code, emitChecksum(code, code.parameter(0), floats / 2));
        return Values{code.equal(found, std::bit_cast<std::int64_t>(checksum))};
    })[0];
    code.finish(matches);
}

Int sizeIn(Code& code, Value sizes, const graph::Size& size) {
    return graph::valueOf<Int>(size, [&](const graph::Factor& named) { return code.indexEntry(sizes, named.slot); });
}

/// int NAME_..._shape(const int64_t* sizes, int index, int64_t* shape)
void defineShapes(IrModule& ir, const std::string& name, const network::Program& program,
                  const std::vector<network::ModelTensor>& tensors) {
    Code code(ir, name, Type::Int32, {Type::Pointer, Type::Int32, Type::Pointer});
    Value sizes = code.parameter(0);
    const Values rank = code.when(emitSizesCheck(code, program, sizes), {code.int32(-1)}, [&](Values found) {
        for (std::int64_t index = 0; index < std::ssize(tensors); ++index) {
            const graph::Shape& shape = tensors[index].shape;
            found = code.when(LLVMBuildICmp(code.builder(), LLVMIntEQ, code.parameter(1), code.int32(index), ""), found,
                              [&](const Values&) {
                                  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
                                      code.setEntry(code.parameter(2), axis, sizeIn(code, sizes, shape[axis]).in(code));
                                  }
                                  return Values{code.int32(std::ssize(shape))};
                              });
        }
        return found;
    });
    code.finish(rank[0]);
}

} // namespace

Value emitSizesCheck(Code& code, const network::Program& program, Value sizes) {
    Value holds = code.equal(0, 0);
    for (std::int64_t slot = 0; slot < std::ssize(program.openSizes); ++slot) {
        const graph::OpenSize& open = program.openSizes[slot];
        holds = code.both(holds, code.within(code.indexEntry(sizes, slot) - open.least, open.most - open.least + 1));
    }
    // Only sizes in their ranges are safe to compute with.
    return code.when(holds, {holds}, [&](Values all) {
        for (const graph::Size& condition : program.conditions) {
            all[0] = code.both(all[0], code.less(-1, sizeIn(code, sizes, condition)));
        }
        return all;
    })[0];
}

std::uint64_t continuedChecksum(std::uint64_t checksum, std::span<const float> floats) {
    for (std::size_t index = 0; index < floats.size(); index += 2) {
        std::uint64_t word = 0;
        std::memcpy(&word, &floats[index], sizeof word);
        checksum = std::rotl((checksum ^ word) * checksumFactor, checksumRotation);
    }
    return checksum;
}

IrModule modelFactsIr(std::span<const PlannedModel> sets, const WrittenWeights& weights, std::int64_t scratchFloats) {
    IrModule ir;
    const PlannedModel& planned = sets.front();
    const std::string& name = planned.request.name;
    const SetChoice choice(ir, transformed(sets, [](const PlannedModel& set) { return set.request.target; }));
    choice.defineSupported(name);
    choice.defineName(name);
    if (const char* run = runSuffixOf(planned.program); sets.size() > 1) {
        choice.defineForward(name + run, Type::Int32, Threads + (planned.program.openSizes.empty() ? 1 : 2),
                             transformed(sets, [&](const PlannedModel& set) { return set.prefix + run; }));
    }
    defineSize(ir, name + "_packed_bytes", weights.floats);
    defineSize(ir, name + "_scratch_bytes", scratchFloats);
    defineCheck(ir, name + "_check_weights", weights.floats, weights.checksum);
    defineShapes(ir, name + "_input_shape", planned.program, planned.program.inputs);
    defineShapes(ir, name + "_output_shape", planned.program, planned.program.outputs);
    return ir;
}

} // namespace tw
