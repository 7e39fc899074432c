#include "engine/compiler/llvm/processor_state.h"
#include "engine/base/platform/cpuid.h"
#include "engine/base/text.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace tw {
namespace {

constexpr std::int64_t armFlushToZero = 1 << 24;
// Flush to zero, all exceptions masked, denormals are zero.
constexpr std::int64_t x86FlushToZero = 0x8000 | 0x1f80 | 0x40;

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

Values cpuid(Code& code, std::int64_t leaf, std::int64_t subleaf = 0) {
    return instruction(code, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", {code.int32(leaf), code.int32(subleaf)}, 4);
}

Value hasAll(Code& code, Value word, std::int64_t bits) {
    return LLVMBuildICmp(code.builder(), LLVMIntEQ, code.both(word, code.int32(bits)), code.int32(bits), "");
}

/// Linux answers for the register that lists the features. Other systems have no way to ask without a library, and
/// every Mac has dotprod.
Value hasArmFeatures(Code& code, const Target& target) {
    if (target.os != Os::Linux) {
        return code.equal(0, 0);
    }
    const auto hasField = [&](std::string_view name, int firstBit) {
        const std::string text = concat("mrs ${0:x}, ", name, "\nubfx ${0:x}, ${0:x}, #", firstBit, ", #4");
        return LLVMBuildIsNotNull(code.builder(), instruction(code, text, "=r,=r", {}, 2)[0], "");
    };
    Value dotprod = hasField("ID_AA64ISAR0_EL1", 44);
    return target.isa.includes(Isa::I8mm) ? code.both(dotprod, hasField("ID_AA64ISAR1_EL1", 52)) : dotprod;
}

} // namespace

void withFlushToZero(Code& code, const Target& target, const std::function<void()>& body) {
    if (target.isArm()) {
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
    const std::vector<std::string> needed = cpuFeaturesOf(target.isa);
    if (needed.empty()) {
        return code.equal(0, 0);
    }
    if (target.isArm()) {
        return hasArmFeatures(code, target);
    }
    std::map<CpuidWord, unsigned> bits;
    unsigned registers = 0;
    for (const CpuidFeature& feature : cpuidFeatures) {
        if (std::ranges::count(needed, feature.name) > 0) {
            bits[feature.word] |= 1U << feature.bit;
            registers |= feature.savedRegisters;
        }
    }
    // macOS turns the AVX-512 state on only at a thread's first use of it.
    registers &= target.os == Os::MacOs ? avxRegisters : registers;
    Value hasAvx = hasAll(code, cpuid(code, 1)[2], avxAndXgetbv | bits[CpuidWord::Leaf1Ecx]);
    return code.when(hasAvx, {hasAvx}, [&](const Values&) {
        Value saved = hasAll(code, instruction(code, "xgetbv", "={ax},={dx},{cx}", {code.int32(0)}, 2)[0], registers);
        const Values leaf = cpuid(code, 7);
        Value all = code.both(saved, hasAll(code, leaf[1], bits[CpuidWord::Leaf7Ebx]));
        if (const unsigned further = bits[CpuidWord::Leaf7Ecx]; further != 0) {
            all = code.both(all, hasAll(code, leaf[2], further));
        }
        // A subleaf that a processor lacks reads as zeros.
        const unsigned later = bits[CpuidWord::Leaf7Sub1Eax];
        return Values{later == 0 ? all : code.both(all, hasAll(code, cpuid(code, 7, 1)[0], later))};
    })[0];
}

} // namespace tw
