#include "engine/compiler/llvm/model_build.h"

#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/loop_nest.h"
#include "engine/compiler/llvm/processor_state.h"

#include <bit>
#include <cstring>

namespace tw {
namespace {

using network::Buffer;
using network::View;

// Each round of the checksum can be undone, so no change to one word goes unnoticed.
constexpr std::uint64_t checksumFactor = 0x9e3779b97f4a7c15;
constexpr int checksumRotation = 29;

Ptr addressOf(Code& code, const PlannedModel& planned, const Values& arguments, const View& view) {
    const Buffer& buffer = planned.program.buffers[view.buffer];
    if (buffer.place == Buffer::Place::Input || buffer.place == Buffer::Place::Output) {
        Value table = arguments[buffer.place == Buffer::Place::Input ? Inputs : Outputs];
        return code.pointerEntry(table, static_cast<std::int64_t>(buffer.position)) + view.offset;
    }
    Value block = arguments[buffer.place == Buffer::Place::Weights ? Packed : Scratch];
    return code.pointer((code.pointer(block) + (planned.memory.buffers[view.buffer] + view.offset)).value());
}

Value tableOf(Code& code, const PlannedModel& planned, const Values& arguments, const std::vector<View>& views) {
    Value table = code.table(std::ssize(views));
    std::int64_t index = 0;
    for (const View& view : views) {
        code.setEntry(table, index++, addressOf(code, planned, arguments, view).value());
    }
    return table;
}

Value defineNest(IrModule& ir, const PlannedModel& planned, std::size_t step, const network::LoopNest& nest) {
    const network::LoopPlan plan(nest, planned.request.target, planned.request.threads);
    const auto emitJob = [&](Code& code, const Values& arguments, const Int& job) {
        const Vectors vectors(code, planned.request.target);
        const AddressOf address = [&](const View& view) { return addressOf(code, planned, arguments, view); };
        withFlushToZero(code, planned.request.target, [&] { emitLoopNest(code, vectors, nest, plan, address, job); });
    };
    return defineRun(ir, stepFunctionName(planned.request.name, step), plan.jobs, emitJob);
}

Value defineCall(IrModule& ir, const PlannedModel& planned, std::size_t step, const network::KernelCall& call,
                 const std::string& symbol) {
    const auto emitCall = [&](Code& code, const Values& arguments, const Int& /*job*/) {
        const bool late = !call.lateConstants.empty();
        Value packed = (code.pointer(arguments[late ? Scratch : Packed]) + planned.memory.packed[step]).value();
        if (late) {
            code.call(symbol + "_pack", {tableOf(code, planned, arguments, call.lateConstants), packed});
        }
        code.call(symbol + "_run",
                  {tableOf(code, planned, arguments, call.inputs), tableOf(code, planned, arguments, {call.output}),
                   packed, (code.pointer(arguments[Scratch]) + planned.memory.kernelScratch[step]).value(),
                   arguments[Threads]});
    };
    return defineRun(ir, stepFunctionName(planned.request.name, step), 1, emitCall);
}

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

} // namespace

IrModule modelIr(const PlannedModel& planned, const std::map<std::string, std::string>& symbols) {
    IrModule ir;
    Values steps;
    for (const network::Step& step : planned.program.steps) {
        const auto* call = std::get_if<network::KernelCall>(&step.work);
        steps.push_back(call != nullptr
                            ? defineCall(ir, planned, steps.size(), *call, symbols.at(specOf(call->op)))
                            : defineNest(ir, planned, steps.size(), std::get<network::LoopNest>(step.work)));
        LLVMSetLinkage(steps.back(), planned.request.exportsSteps ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
    defineRun(ir, planned.request.name + "_run", 1, [&](Code& code, const Values& arguments, const Int& /*job*/) {
        for (Value step : steps) {
            code.call(step, arguments);
        }
    });
    return ir;
}

std::uint64_t continuedChecksum(std::uint64_t checksum, std::span<const float> floats) {
    for (std::size_t index = 0; index < floats.size(); index += 2) {
        std::uint64_t word = 0;
        std::memcpy(&word, &floats[index], sizeof word);
        checksum = std::rotl((checksum ^ word) * checksumFactor, checksumRotation);
    }
    return checksum;
}

IrModule modelFactsIr(const PlannedModel& planned, std::uint64_t checksum) {
    IrModule ir;
    defineSupported(ir, planned.request.name, planned.request.target);
    defineSize(ir, planned.request.name + "_packed_bytes", planned.memory.weightFloats);
    defineSize(ir, planned.request.name + "_scratch_bytes", planned.memory.scratchFloats);
    defineCheck(ir, planned.request.name + "_check_weights", planned.memory.weightFloats, checksum);
    return ir;
}

} // namespace tw
