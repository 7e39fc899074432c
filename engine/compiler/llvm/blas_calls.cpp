#include "engine/compiler/llvm/blas_calls.h"

namespace tw {
namespace {

constexpr const char* sgemmName = "cblas_sgemm";

/// The functions that read and set a library's threading. To both libraries, 1 means the calling thread alone.
struct ThreadControl {
    const char* get;
    const char* set;
    Type resultOfSet;
};

/// Accelerate has these since macOS 15, and a setting for each thread. OpenBLAS has one for the whole process.
ThreadControl threadControlOn(Os os) {
    return os == Os::MacOs ? ThreadControl{"BLASGetThreading", "BLASSetThreading", Type::Int32}
                           : ThreadControl{"openblas_get_num_threads", "openblas_set_num_threads", Type::Void};
}

/// Null at run time where the library lacks it, except on Windows, which has no such imports.
Value optionalImport(Code& code, Os os, const char* name, Type result, std::vector<LLVMTypeRef> parameters) {
    LLVMTypeRef type = LLVMFunctionType(result == Type::Void ? LLVMVoidTypeInContext(code.context()) : code.int32Type(),
                                        parameters.data(), static_cast<unsigned>(parameters.size()), 0);
    Value function = LLVMAddFunction(LLVMGetGlobalParent(code.function()), name, type);
    LLVMSetLinkage(function, os == Os::Windows ? LLVMExternalLinkage : LLVMExternalWeakLinkage);
    return function;
}

} // namespace

void emitSgemm(Code& code, const Int& rows, const Int& columns, std::int64_t depth, const BlasMatrix& left,
               const BlasMatrix& right, const BlasMatrix& product) {
    constexpr std::int64_t rowMajor = 101, notTransposed = 111;
    const auto whole = [&](const Int& number) {
        return LLVMBuildTrunc(code.builder(), number.in(code), code.int32Type(), "");
    };
    const auto real = [&](double number) { return LLVMConstReal(code.floatType(), number); };
    code.call(sgemmName, {whole(rowMajor), whole(notTransposed), whole(notTransposed), whole(rows), whole(columns),
                          whole(depth), real(1), left.first.value(), whole(left.stride), right.first.value(),
                          whole(right.stride), real(0), product.first.value(), whole(product.stride)});
}

void withOneBlasThread(Code& code, Os os, const std::function<void()>& body) {
    const ThreadControl control = threadControlOn(os);
    Value get = optionalImport(code, os, control.get, Type::Int32, {});
    Value set = optionalImport(code, os, control.set, control.resultOfSet, {code.int32Type()});
    Value one = code.int32(1);
    Value exists = os == Os::Windows ? code.equal(0, 0) : LLVMBuildIsNotNull(code.builder(), get, "");
    Value callers = code.when(exists, {one}, [&](const Values&) { return Values{code.call(get, {})}; })[0];
    Value differs = LLVMBuildICmp(code.builder(), LLVMIntNE, callers, one, "");
    code.when(differs, [&] { code.call(set, {one}); }, [] {});
    body();
    // To restore a setting of the whole process would change it under the jobs that still run.
    if (os == Os::MacOs) {
        code.when(differs, [&] { code.call(set, {callers}); }, [] {});
    }
}

std::vector<std::string> blasImportsOn(Os os) {
    return {sgemmName, threadControlOn(os).get, threadControlOn(os).set};
}

} // namespace tw
