#include "engine/compiler/llvm/kernel_ir.h"

#include "engine/compiler/families/family.h"
#include "engine/compiler/llvm/emitters.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/processor_state.h"

#include <array>
#include <map>

namespace tw {
namespace {

/// One of a kernel's functions. All parameters are pointers; the result is a size or nothing.
struct Signature {
    const char* suffix;
    bool returnsSize;
    std::size_t parameters;
};

constexpr Signature packedBytes{"_packed_bytes", true, 0};
constexpr Signature scratchBytes{"_scratch_bytes", true, 0};
constexpr Signature pack{"_pack", false, 2};
constexpr Signature run{"_run", false, 5};
constexpr std::array signatures = {packedBytes, scratchBytes, pack, run};

Code define(IrModule& ir, const std::string& prefix, const Signature& signature) {
    LLVMContextRef context = ir.context.get();
    return {ir, prefix + signature.suffix,
            signature.returnsSize ? LLVMInt64TypeInContext(context) : LLVMVoidTypeInContext(context),
            std::vector(signature.parameters, LLVMPointerTypeInContext(context, 0))};
}

const Emitter& emitterOf(const Plan& plan) {
    static const std::map<const KernelFamily*, Emitter> emitters = {
        {&directFamily, directEmitter},       {&dotFamily, dotEmitter},
        {&depthwiseFamily, depthwiseEmitter}, {&winograd2Family, winogradEmitter},
        {&winograd4Family, winogradEmitter},
    };
    return emitters.at(plan.schedule.family);
}

Outline defineKernelRun(IrModule& ir, const Plan& plan, const std::string& symbol) {
    Outline outline;
    defineRun(ir, symbol + run.suffix, plan.jobs(), [&](Code& code, const Values& arguments, const Int& index) {
        const Job job(code, outline, plan, arguments, index);
        const auto named = job.nameJobs();
        withFlushToZero(code, plan.target, [&] { emitterOf(plan).run(job); });
    });
    return outline;
}

} // namespace

void definePack(IrModule& ir, const Plan& plan, const std::string& symbol, const Target& runsOn) {
    Code code = define(ir, symbol, pack);
    withFlushToZero(code, runsOn, [&] {
        emitPacking(code, plan, emitterOf(plan), code.parameter(0), code.pointer(code.parameter(1)));
    });
    LLVMBuildRetVoid(code.builder());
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

IrModule publicNamesIr(const std::vector<LibraryKernel>& kernels, const Target& target) {
    IrModule ir;
    for (const LibraryKernel& kernel : kernels) {
        defineSupported(ir, kernel.prefix, target);
        for (const Signature& signature : signatures) {
            Code code = define(ir, kernel.prefix, signature);
            Value callee =
                declared(ir, kernel.object.symbol + signature.suffix, LLVMGlobalGetValueType(code.function()));
            Value result = code.call(callee, parametersOf(code));
            LLVMSetTailCall(result, 1);
            signature.returnsSize ? LLVMBuildRet(code.builder(), result) : LLVMBuildRetVoid(code.builder());
        }
    }
    return ir;
}

std::vector<std::string> kernelFunctionNames(const std::string& prefix) {
    std::vector<std::string> names;
    names.reserve(signatures.size());
    for (const Signature& signature : signatures) {
        names.push_back(prefix + signature.suffix);
    }
    return names;
}

} // namespace tw
