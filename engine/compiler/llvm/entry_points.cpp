#include "engine/compiler/llvm/entry_points.h"

namespace tw {
namespace {

/// The fields of tw_threads, each in eight bytes.
enum ThreadsField { Count, Pool, RunJobs };

/// void job(void* arguments, int index)
Value defineJob(IrModule& ir, const std::string& name, const JobEmitter& emitJob) {
    Code code(ir, name, Type::Void, {Type::Pointer, Type::Int32});
    LLVMSetLinkage(code.function(), LLVMInternalLinkage);
    Values arguments;
    for (int parameter = Inputs; parameter < Threads; ++parameter) {
        arguments.push_back(code.pointerEntry(code.parameter(0), parameter).value());
    }
    emitJob(code, arguments, {code, LLVMBuildZExt(code.builder(), code.parameter(1), code.indexType(), "job")});
    code.finish();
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
        const Values values = {code.pointerEntry(threads, Pool).value(), code.int32(jobs), job, arguments};
        code.call(code.pointerEntry(threads, RunJobs).value(), values);
    };
    code.when(several, inParallel, [&] {
        code.loop(0, jobs, 1, [&](const Int& index) {
            code.call(job, {arguments, LLVMBuildTrunc(code.builder(), index.in(code), code.int32Type(), "")});
        });
    });
}

} // namespace

Value defineRun(IrModule& ir, const std::string& name, std::int64_t jobs, const JobEmitter& emitJob) {
    Code code(ir, name, Type::Void, std::vector(Threads + 1, Type::Pointer));
    if (jobs == 1) {
        emitJob(code, code.parameters(), 0);
    } else {
        emitDispatch(code, defineJob(ir, name + "_job", emitJob), jobs);
    }
    code.finish();
    return code.function();
}

void defineSize(IrModule& ir, const std::string& name, std::int64_t floats) {
    Code code(ir, name, Type::Index, {});
    code.finish(Int(floats * static_cast<std::int64_t>(sizeof(float))).in(code));
}

} // namespace tw
