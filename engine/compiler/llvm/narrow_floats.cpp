#include "engine/compiler/llvm/narrow_floats.h"

namespace tw {
namespace {

/// Integer arithmetic on the bits of floats. Where the processor cannot convert, LLVM would call a library. No step
/// may make a denormal float32, since kernels flush those to zero.
class FloatBits {
public:
    explicit FloatBits(const Vectors& vectors)
        : floats_(vectors.of(ElementType::F32)), words_(vectors.of(ElementType::U32)),
          builder_(vectors.code().builder()) {}

    Value fromHalf(Value bits) const {
        Value size = with(LLVMShl, with(LLVMAnd, bits, 0x7fff), 13);
        Value normal = with(LLVMAdd, size, rebias);
        Value denormal = floats_.subtract(floats_.bitsOf(with(LLVMAdd, normal, 1 << 23)), floats_.constant(0x1p-14F));
        Value finite = ifBelow(size, 1 << 23, words_.bitsOf(denormal), normal);
        Value any = ifBelow(size, 31 << 23, finite, with(LLVMOr, size, infinity));
        return LLVMBuildOr(builder_, any, with(LLVMShl, with(LLVMAnd, bits, 0x8000), 16), "");
    }

    Value toHalf(Value bits) const {
        Value size = with(LLVMAnd, bits, 0x7fffffff);
        // A float32 near one half has the steps of a denormal float16.
        Value denormal = with(LLVMAnd, words_.bitsOf(floats_.add(floats_.bitsOf(size), floats_.constant(0.5F))), 0x7ff);
        Value finite = ifBelow(size, rebias + (1 << 23), denormal, roundedOff(with(LLVMSub, size, rebias), 13));
        Value beyond = ifBelow(size, infinity + 1, words_.integer(0x7c00), words_.integer(0x7e00));
        return LLVMBuildOr(builder_, ifBelow(size, rebias + (31 << 23), finite, beyond),
                           with(LLVMAnd, with(LLVMLShr, bits, 16), 0x8000), "");
    }

    Value fromBrain(Value bits) const { return with(LLVMShl, bits, 16); }

    Value toBrain(Value bits) const {
        return ifBelow(with(LLVMAnd, bits, 0x7fffffff), infinity + 1, roundedOff(bits, 16), words_.integer(0x7fc0));
    }

private:
    static constexpr std::int64_t rebias = (127 - 15) << 23;
    static constexpr std::int64_t infinity = 0xff << 23;

    Value with(LLVMOpcode opcode, Value x, std::int64_t number) const {
        return LLVMBuildBinOp(builder_, opcode, x, words_.integer(number), "");
    }
    Value ifBelow(Value x, std::int64_t bound, Value yes, Value no) const {
        return LLVMBuildSelect(builder_, LLVMBuildICmp(builder_, LLVMIntSLT, x, words_.integer(bound), ""), yes, no,
                               "");
    }
    /// Without so many of its lowest bits.
    Value roundedOff(Value x, int bits) const {
        Value odd = with(LLVMAnd, with(LLVMLShr, x, bits), 1);
        return with(LLVMLShr, LLVMBuildAdd(builder_, with(LLVMAdd, x, (1 << (bits - 1)) - 1), odd, ""), bits);
    }

    Vectors floats_, words_;
    LLVMBuilderRef builder_;
};

/// Null if the processor does not convert that type.
LLVMTypeRef nativeHalves(const Vectors& vectors, ElementType type) {
    return type == ElementType::F16 && vectors.isa != Isa::Sse2
               ? LLVMVectorType(LLVMHalfTypeInContext(vectors.code().context()), static_cast<unsigned>(vectors.lanes))
               : nullptr;
}

} // namespace

Value emitWidening(const Vectors& vectors, Value bits, ElementType type) {
    LLVMBuilderRef builder = vectors.code().builder();
    const Vectors floats = vectors.of(ElementType::F32);
    if (LLVMTypeRef halves = nativeHalves(vectors, type)) {
        return LLVMBuildFPExt(builder, LLVMBuildBitCast(builder, bits, halves, ""), floats.type(), "");
    }
    Value words = LLVMBuildZExt(builder, bits, vectors.of(ElementType::U32).type(), "");
    const FloatBits math(vectors);
    return floats.bitsOf(type == ElementType::F16 ? math.fromHalf(words) : math.fromBrain(words));
}

Value emitNarrowing(const Vectors& vectors, Value floats, ElementType type) {
    LLVMBuilderRef builder = vectors.code().builder();
    if (LLVMTypeRef halves = nativeHalves(vectors, type)) {
        return vectors.of(type).bitsOf(LLVMBuildFPTrunc(builder, floats, halves, ""));
    }
    Value words = vectors.of(ElementType::U32).bitsOf(floats);
    const FloatBits math(vectors);
    return LLVMBuildTrunc(builder, type == ElementType::F16 ? math.toHalf(words) : math.toBrain(words),
                          vectors.of(type).type(), "");
}

} // namespace tw
