#include "engine/codegen/kernel_ir.h"

#include "engine/codegen/job.h"
#include "engine/codegen/processor_state.h"
#include "engine/codegen/weight_packing.h"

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

/// The parameters of `run`. A job gets the first four as a table.
enum RunParameter { Inputs, Outputs, Packed, Scratch, Threads };

/// The fields of tw_threads, each in eight bytes.
enum ThreadsField { Count, Pool, RunJobs };

Code define(IrModule& ir, const std::string& prefix, const Signature& signature) {
    LLVMContextRef context = ir.context.get();
    return {ir, prefix + signature.suffix,
            signature.returnsSize ? LLVMInt64TypeInContext(context) : LLVMVoidTypeInContext(context),
            std::vector(signature.parameters, LLVMPointerTypeInContext(context, 0))};
}

void defineSize(IrModule& ir, const std::string& symbol, const Signature& signature, std::int64_t floats) {
    Code code = define(ir, symbol, signature);
    LLVMBuildRet(code.builder(), Int(floats * static_cast<std::int64_t>(sizeof(float))).in(code));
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
        case Algorithm::Strassen:
            return emitStrassen(job);
        }
    });
}

/// void job(void* arguments, int index)
Value defineJob(IrModule& ir, const Plan& plan, const std::string& symbol) {
    LLVMContextRef context = ir.context.get();
    Code code(ir, symbol + "_job", LLVMVoidTypeInContext(context),
              {LLVMPointerTypeInContext(context, 0), LLVMInt32TypeInContext(context)});
    LLVMSetLinkage(code.function(), LLVMInternalLinkage);
    Values arguments;
    for (int parameter = Inputs; parameter < Threads; ++parameter) {
        arguments.push_back(code.pointerEntry(code.parameter(0), parameter).value());
    }
    emitJob(code, plan, arguments, {code, LLVMBuildZExt(code.builder(), code.parameter(1), code.indexType(), "job")});
    LLVMBuildRetVoid(code.builder());
    return code.function();
}

/// Hands the jobs to the caller's threads, or without any runs them in turn.
void emitDispatch(Code& code, Value job, std::int64_t jobs) {
    Value arguments = code.table(Threads);
    for (int parameter = Inputs; parameter < Threads; ++parameter) {
        code.setEntry(arguments, parameter, code.parameter(parameter));
    }
    Value threads = code.parameter(Threads);
    Value given = LLVMBuildIsNotNull(code.builder(), threads, "");
    Value several = code.when(given, {given}, [&](const Values&) {
        Value count = LLVMBuildLoad2(code.builder(), code.int32Type(), threads, "count");
        return Values{LLVMBuildICmp(code.builder(), LLVMIntSGT, count, code.int32(1), "")};
    })[0];
    const auto inParallel = [&] {
        std::array types = {code.pointerType(), code.int32Type(), code.pointerType(), code.pointerType()};
        std::array values = {code.pointerEntry(threads, Pool).value(), code.int32(jobs), job, arguments};
        LLVMBuildCall2(code.builder(), LLVMFunctionType(LLVMVoidTypeInContext(code.context()), types.data(), 4, 0),
                       code.pointerEntry(threads, RunJobs).value(), values.data(), 4, "");
    };
    code.when(several, inParallel, [&] {
        code.loop(0, jobs, 1, [&](const Int& index) {
            code.call(job, {arguments, LLVMBuildTrunc(code.builder(), index.in(code), code.int32Type(), "")});
        });
    });
}

Values parametersOf(const Code& code) {
    Values parameters(LLVMCountParams(code.function()));
    LLVMGetParams(code.function(), parameters.data());
    return parameters;
}

} // namespace

IrModule kernelIr(const Plan& plan, const std::string& symbol) {
    IrModule ir;
    defineSize(ir, symbol, packedBytes, plan.packed().size);
    defineSize(ir, symbol, scratchBytes, plan.jobs() * plan.scratch().size);

    Code packing = define(ir, symbol, pack);
    withFlushToZero(packing, plan.target,
                    [&] { emitPacking(packing, plan, packing.parameter(0), packing.pointer(packing.parameter(1))); });
    LLVMBuildRetVoid(packing.builder());

    Code running = define(ir, symbol, run);
    if (plan.jobs() == 1) {
        emitJob(running, plan, parametersOf(running), 0);
    } else {
        emitDispatch(running, defineJob(ir, plan, symbol), plan.jobs());
    }
    LLVMBuildRetVoid(running.builder());
    return ir;
}

IrModule publicNamesIr(const std::vector<LibraryKernel>& kernels, const Target& target) {
    IrModule ir;
    for (const LibraryKernel& kernel : kernels) {
        Code check(ir, kernel.prefix + "_supported", LLVMInt32TypeInContext(ir.context.get()), {});
        LLVMBuildRet(check.builder(),
                     LLVMBuildZExt(check.builder(), emitSupportCheck(check, target), check.int32Type(), ""));
        for (const Signature& signature : signatures) {
            Code code = define(ir, kernel.prefix, signature);
            const std::string name = kernel.object.symbol + signature.suffix;
            Value callee = LLVMGetNamedFunction(ir.module.get(), name.c_str());
            if (callee == nullptr) {
                callee = LLVMAddFunction(ir.module.get(), name.c_str(), LLVMGlobalGetValueType(code.function()));
            }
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
