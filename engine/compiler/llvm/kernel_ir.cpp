#include "engine/compiler/llvm/kernel_ir.h"

#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/job.h"
#include "engine/compiler/llvm/processor_state.h"
#include "engine/compiler/llvm/weight_packing.h"

#include <array>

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

void emitJob(Code& code, const Plan& plan, const Values& arguments, const Int& index) {
    const Vectors vectors(code, plan.target);
    const Ptr packed = code.pointer(arguments[Packed]);
    const bool hasResidual = plan.op.epilogue.residual != Residual::None;
    const Job job{.code = code,
                  .vectors = vectors,
                  .plan = plan,
                  .share = shareOf(plan, index),
                  .input = code.pointerEntry(arguments[Inputs], 0),
                  .weights = plan.hasConstantWeights() ? packed + plan.packed().weights
                                                       : code.pointerEntry(arguments[Inputs], 1),
                  .residual = hasResidual ? code.pointerEntry(arguments[Inputs], 1) : Ptr(),
                  .output = code.pointerEntry(arguments[Outputs], 0),
                  .packed = packed,
                  .scratch = code.pointer(arguments[Scratch]) + index * plan.scratch().size};
    withFlushToZero(code, plan.target, [&] {
        switch (plan.schedule.algorithm) {
        case Algorithm::Direct:
            return emitDirect(job);
        case Algorithm::Dot:
            return emitDot(job);
        case Algorithm::Depthwise:
            return emitDepthwise(job);
        case Algorithm::Winograd2:
        case Algorithm::Winograd4:
            return emitWinograd(job);
        }
    });
}

} // namespace

void definePack(IrModule& ir, const Plan& plan, const std::string& symbol, const Target& runsOn) {
    Code code = define(ir, symbol, pack);
    withFlushToZero(code, runsOn, [&] { emitPacking(code, plan, code.parameter(0), code.pointer(code.parameter(1))); });
    LLVMBuildRetVoid(code.builder());
}

IrModule kernelIr(const Plan& plan, const std::string& symbol) {
    IrModule ir;
    defineSize(ir, symbol + packedBytes.suffix, plan.packed().size);
    defineSize(ir, symbol + scratchBytes.suffix, plan.jobs() * plan.scratch().size);

    definePack(ir, plan, symbol, plan.target);
    defineRun(ir, symbol + run.suffix, plan.jobs(),
              [&](Code& code, const Values& arguments, const Int& index) { emitJob(code, plan, arguments, index); });
    return ir;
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
