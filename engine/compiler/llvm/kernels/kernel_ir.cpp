#include "engine/compiler/llvm/kernels/kernel_ir.h"

#include "engine/base/text.h"
#include "engine/compiler/families/family.h"
#include "engine/compiler/families/kernel_sizes.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/processor_state.h"
#include "engine/compiler/llvm/set_choice.h"

#include <array>
#include <map>

namespace tw {
namespace {

/// One of a kernel's functions. All parameters are pointers.
struct Signature {
    const char* suffix;
    Type result;
    std::size_t parameters;
};

constexpr Signature packedBytes{"_packed_bytes", Type::Index, 0};
constexpr Signature scratchBytes{"_scratch_bytes", Type::Index, 0};
constexpr Signature pack{"_pack", Type::Void, 2};
constexpr Signature run{"_run", Type::Void, 5};
constexpr std::array signatures = {packedBytes, scratchBytes, pack, run};

Code define(IrModule& ir, const std::string& prefix, const Signature& signature) {
    return {ir, prefix + signature.suffix, signature.result, std::vector(signature.parameters, Type::Pointer)};
}

const Emitter& emitterOf(const Plan& plan) {
    static const std::map<const KernelFamily*, Emitter> emitters = {
        {&directFamily, directEmitter},       {&dotFamily, dotEmitter},
        {&depthwiseFamily, depthwiseEmitter}, {&winograd2Family, winogradEmitter},
        {&winograd4Family, winogradEmitter},  {&attentionFamily, attentionEmitter},
        {&wideningFamily, directEmitter},     {&integerFamily, directEmitter},
        {&unpaddedFamily, directEmitter},     {&blasFamily, blasEmitter},
    };
    return emitters.at(plan.schedule.family);
}

/// SYMBOL_run for a kernel that takes sizes: it passes the operator's own.
void defineRunWithOwnSizes(IrModule& ir, const Plan& plan, const std::string& symbol, Value sized) {
    Code code = define(ir, symbol, run);
    Value sizes = code.tableOf(transformed(ownSizesOf(plan.op), [&](std::int64_t size) { return Int(size).in(code); }));
    Values arguments = code.parameters();
    arguments[Outputs] = code.tableOf({code.pointerEntry(arguments[Outputs], 0).value(), sizes});
    code.call(sized, arguments);
    code.finish();
}

Outline defineKernelRun(IrModule& ir, const Plan& plan, const std::string& symbol) {
    Outline outline;
    const auto emitJob = [&](Code& code, const Values& arguments, const Int& index) {
        const Job job(code, outline, plan, arguments, index);
        const auto named = job.nameJobs();
        withFlushToZero(code, plan.target, [&] { emitterOf(plan).run(job); });
    };
    Value function = defineRun(ir, runFunctionName(plan.op, symbol), plan.jobs(), emitJob);
    if (!ownSizesOf(plan.op).empty()) {
        defineRunWithOwnSizes(ir, plan, symbol, function);
    }
    return outline;
}

} // namespace

std::string runFunctionName(const Operator& op, const std::string& symbol) {
    return concat(symbol, run.suffix, ownSizesOf(op).empty() ? "" : "_sized");
}

void definePack(IrModule& ir, const Plan& plan, const std::string& symbol, const Target& runsOn) {
    Code code = define(ir, symbol, pack);
    Vectors vectors(code, plan.target);
    vectors.isa = runsOn.isa;
    withFlushToZero(code, runsOn, [&] {
        emitPacking(vectors, plan, emitterOf(plan), code.parameter(0), code.pointer(code.parameter(1)));
    });
    code.finish();
}

IrModule kernelIr(const Plan& plan, const std::string& symbol) {
    IrModule ir;
    defineSize(ir, symbol + packedBytes.suffix, plan.packed().size);
    defineSize(ir, symbol + scratchBytes.suffix, plan.jobs() * plan.scratch().size);

    definePack(ir, plan, symbol, plan.target);
    defineKernelRun(ir, plan, symbol);
    return ir;
}

std::string outlineOf(const Plan& plan) {
    IrModule ir;
    return defineKernelRun(ir, plan, "kernel").text();
}

IrModule publicNamesIr(const BuildLibrary& library) {
    IrModule ir;
    const SetChoice choice(ir, library.sets);
    choice.defineName(library.name);
    for (const LibraryKernel& kernel : library.kernels) {
        choice.defineSupported(kernel.prefix);
        for (const Signature& signature : signatures) {
            const auto calleeIn = [&](const KernelObject& object) { return object.symbol + signature.suffix; };
            choice.defineForward(kernel.prefix + signature.suffix, signature.result, signature.parameters,
                                 transformed(kernel.objects, calleeIn));
        }
    }
    return ir;
}

std::vector<std::string> kernelFunctionNames(const std::string& prefix) {
    return transformed(signatures, [&](const Signature& signature) { return prefix + signature.suffix; });
}

} // namespace tw
