#include "engine/compiler/llvm/magnitudes.h"

namespace tw {

Value Magnitudes::of(Value vector) const {
    return code_.intrinsic("llvm.fabs", {LLVMTypeOf(vector)}, {vector});
}

Value Magnitudes::larger(Value a, Value b) const {
    Value first = ranks(a);
    Value larger = code_.intrinsic("llvm.smax", {LLVMTypeOf(first)}, {first, ranks(b)});
    return LLVMBuildBitCast(code_.builder(), larger, LLVMTypeOf(a), "");
}

Int Magnitudes::largestRank(Value magnitudes) const {
    Value lanes = ranks(magnitudes);
    Value largest = code_.intrinsic("llvm.vector.reduce.smax", {LLVMTypeOf(lanes)}, {lanes});
    return {code_, LLVMBuildZExt(code_.builder(), largest, code_.indexType(), "")};
}

Value Magnitudes::floatOf(const Int& rank) const {
    Value bits = LLVMBuildTrunc(code_.builder(), rank.in(code_), code_.int32Type(), "");
    return LLVMBuildBitCast(code_.builder(), bits, code_.floatType(), "");
}

Int Magnitudes::rank(Value scalar) const {
    Value bits = LLVMBuildBitCast(code_.builder(), scalar, code_.int32Type(), "");
    return {code_, LLVMBuildZExt(code_.builder(), bits, code_.indexType(), "")};
}

Value Magnitudes::ranks(Value magnitudes) const {
    LLVMTypeRef type = LLVMVectorType(code_.int32Type(), static_cast<unsigned>(vectors_.lanes));
    return LLVMBuildBitCast(code_.builder(), magnitudes, type, "");
}

} // namespace tw
