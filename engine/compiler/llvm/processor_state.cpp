#include "engine/compiler/llvm/processor_state.h"

#include <string_view>

namespace tw {
namespace {

constexpr std::int64_t armFlushToZero = 1 << 24;
// Flush to zero, all exceptions masked, denormals are zero.
constexpr std::int64_t x86FlushToZero = 0x8000 | 0x1f80 | 0x40;

// CPUID leaf 1, ECX: FMA, OSXSAVE, AVX.
constexpr std::int64_t avxFeatures = (1 << 12) | (1 << 27) | (1 << 28);
// CPUID leaf 7, EBX: AVX2; then AVX-512 F, DQ, BW and VL.
constexpr std::int64_t avx2Features = 1 << 5;
constexpr std::int64_t avx512Features = avx2Features | (1 << 16) | (1 << 17) | (1 << 30) | (std::int64_t{1} << 31);
// XCR0: the registers that the operating system saves.
constexpr std::int64_t avxState = 0x6;
constexpr std::int64_t avx512State = 0xe6;

/// Runs an instruction whose operands and results are 32-bit registers.
Values instruction(Code& code, std::string_view text, std::string_view registers, Values operands, unsigned results) {
    std::vector<LLVMTypeRef> words(4, code.int32Type());
    const auto count = static_cast<unsigned>(operands.size());
    LLVMTypeRef type =
        LLVMFunctionType(LLVMStructTypeInContext(code.context(), words.data(), results, 0), words.data(), count, 0);
    Value assembly = LLVMGetInlineAsm(type, text.data(), text.size(), registers.data(), registers.size(), 1, 0,
                                      LLVMInlineAsmDialectATT, 0);
    Value all = LLVMBuildCall2(code.builder(), type, assembly, operands.data(), count, "");
    Values values;
    for (unsigned index = 0; index < results; ++index) {
        values.push_back(LLVMBuildExtractValue(code.builder(), all, index, ""));
    }
    return values;
}

Values cpuid(Code& code, std::int64_t leaf) {
    return instruction(code, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", {code.int32(leaf), code.int32(0)}, 4);
}

Value hasAll(Code& code, Value word, std::int64_t bits) {
    return LLVMBuildICmp(code.builder(), LLVMIntEQ, code.both(word, code.int32(bits)), code.int32(bits), "");
}

} // namespace

void withFlushToZero(Code& code, const Target& target, const std::function<void()>& body) {
    if (target.isa == Isa::Neon) {
        Value callers = code.intrinsic("llvm.aarch64.get.fpcr", {}, {});
        code.intrinsic("llvm.aarch64.set.fpcr", {}, {Int(armFlushToZero).in(code)});
        body();
        code.intrinsic("llvm.aarch64.set.fpcr", {}, {callers});
        return;
    }
    Value callers = code.table(1);
    Value ours = code.table(1);
    code.intrinsic("llvm.x86.sse.stmxcsr", {}, {callers});
    LLVMBuildStore(code.builder(), code.int32(x86FlushToZero), ours);
    code.intrinsic("llvm.x86.sse.ldmxcsr", {}, {ours});
    body();
    code.intrinsic("llvm.x86.sse.ldmxcsr", {}, {callers});
}

Value emitSupportCheck(Code& code, const Target& target) {
    if (target.isa == Isa::Sse2 || target.isa == Isa::Neon) {
        return code.equal(0, 0); // part of x86-64 and of AArch64
    }
    const bool wide = target.isa == Isa::Avx512;
    // macOS turns the AVX-512 state on only at a thread's first use of it.
    const std::int64_t state = wide && target.os != Os::MacOs ? avx512State : avxState;
    Value hasAvx = hasAll(code, cpuid(code, 1)[2], avxFeatures);
    return code.when(hasAvx, {hasAvx}, [&](const Values&) {
        Value saved = hasAll(code, instruction(code, "xgetbv", "={ax},={dx},{cx}", {code.int32(0)}, 2)[0], state);
        return Values{code.both(saved, hasAll(code, cpuid(code, 7)[1], wide ? avx512Features : avx2Features))};
    })[0];
}

} // namespace tw
