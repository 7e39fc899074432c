#include "tests/compiler/llvm/spelled_products.h"

#include <string_view>
#include <vector>

namespace tw::test {
namespace {

/// Each word of the last two operands has so many terms. Only `vpdpbusd` has a first operand, and unsigned terms.
void spellOut(LLVMBuilderRef builder, LLVMValueRef call, unsigned terms) {
    LLVMPositionBuilderBefore(builder, call);
    LLVMTypeRef words = LLVMTypeOf(call);
    const auto number = [&](unsigned value) {
        std::vector<LLVMValueRef> lanes(LLVMGetVectorSize(words), LLVMConstInt(LLVMGetElementType(words), value, 0));
        return LLVMConstVector(lanes.data(), LLVMGetVectorSize(words));
    };
    const unsigned first = terms == 4 ? 1 : 0;
    const unsigned bits = 32 / terms;
    LLVMValueRef sum = terms == 4 ? LLVMGetOperand(call, 0) : number(0);
    for (unsigned term = 0; term < terms; ++term) {
        const auto termOf = [&](unsigned operand, LLVMOpcode shiftDown) {
            LLVMValueRef word = LLVMBuildBitCast(builder, LLVMGetOperand(call, operand), words, "");
            return LLVMBuildBinOp(builder, shiftDown, LLVMBuildShl(builder, word, number(term * bits), ""),
                                  number(32 - bits), "");
        };
        LLVMValueRef left = termOf(first, terms == 4 ? LLVMLShr : LLVMAShr);
        sum = LLVMBuildAdd(builder, sum, LLVMBuildMul(builder, left, termOf(first + 1, LLVMAShr), ""), "");
    }
    LLVMReplaceAllUsesWith(call, sum);
    LLVMInstructionEraseFromParent(call);
}

} // namespace

void spellOutProducts(IrModule& ir) {
    const BuilderHandle builder(LLVMCreateBuilderInContext(ir.context.get()));
    for (LLVMValueRef function = LLVMGetFirstFunction(ir.module.get()); function != nullptr;
         function = LLVMGetNextFunction(function)) {
        std::size_t length = 0;
        const std::string_view name = LLVMGetValueName2(function, &length);
        while (name.starts_with("llvm.x86.avx512.") && LLVMGetFirstUse(function) != nullptr) {
            spellOut(builder.get(), LLVMGetUser(LLVMGetFirstUse(function)),
                     name.find("vpdpbusd") != std::string_view::npos ? 4 : 2);
        }
    }
}

} // namespace tw::test
