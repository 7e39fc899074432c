#include "engine/compiler/llvm/entry_points.h"

#include "engine/compiler/llvm/processor_state.h"

#include <array>

namespace tw {
namespace {

/// The fields of tw_threads, each in eight bytes.
enum ThreadsField { Count, Pool, RunJobs };

/// void job(void* arguments, int index)
Value defineJob(IrModule& ir, const std::string& name, const JobEmitter& emitJob) {
    LLVMContextRef context = ir.context.get();
    Code code(ir, name, LLVMVoidTypeInContext(context),
              {LLVMPointerTypeInContext(context, 0), LLVMInt32TypeInContext(context)});
    LLVMSetLinkage(code.function(), LLVMInternalLinkage);
    Values arguments;
    for (int parameter = Inputs; parameter < Threads; ++parameter) {
        arguments.push_back(code.pointerEntry(code.parameter(0), parameter).value());
    }
    emitJob(code, arguments, {code, LLVMBuildZExt(code.builder(), code.parameter(1), code.indexType(), "job")});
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

} // namespace

Value defineRun(IrModule& ir, const std::string& name, std::int64_t jobs, const JobEmitter& emitJob) {
    LLVMContextRef context = ir.context.get();
    Code code(ir, name, LLVMVoidTypeInContext(context), std::vector(Threads + 1, LLVMPointerTypeInContext(context, 0)));
    if (jobs == 1) {
        emitJob(code, parametersOf(code), 0);
    } else {
        emitDispatch(code, defineJob(ir, name + "_job", emitJob), jobs);
    }
    LLVMBuildRetVoid(code.builder());
    return code.function();
}

void defineSize(IrModule& ir, const std::string& name, std::int64_t floats) {
    Code code(ir, name, LLVMInt64TypeInContext(ir.context.get()), {});
    LLVMBuildRet(code.builder(), Int(floats * static_cast<std::int64_t>(sizeof(float))).in(code));
}

void defineSupported(IrModule& ir, const std::string& prefix, const Target& target) {
    Code code(ir, prefix + "_supported", LLVMInt32TypeInContext(ir.context.get()), {});
    LLVMBuildRet(code.builder(), LLVMBuildZExt(code.builder(), emitSupportCheck(code, target), code.int32Type(), ""));
}

Value declared(IrModule& ir, const std::string& name, LLVMTypeRef type) {
    Value function = LLVMGetNamedFunction(ir.module.get(), name.c_str());
    return function != nullptr ? function : LLVMAddFunction(ir.module.get(), name.c_str(), type);
}

Values parametersOf(const Code& code) {
    Values parameters(LLVMCountParams(code.function()));
    LLVMGetParams(code.function(), parameters.data());
    return parameters;
}

} // namespace tw
