#include "engine/compiler/llvm/set_choice.h"

#include "engine/compiler/llvm/processor_state.h"

#include <utility>

namespace tw {

// Under a hypervisor, asking the processor takes longer than a small kernel, so the answer is kept. Threads that race
// to ask store the same one.
SetChoice::SetChoice(IrModule& ir, TargetSets sets) : ir_(ir), sets_(std::move(sets)) {
    if (sets_.size() == 1) {
        return;
    }
    Code code(ir, "number_of_set", Type::Index, {});
    remembered_ = code.function();
    LLVMSetLinkage(remembered_, LLVMInternalLinkage);
    Value memory = LLVMAddGlobal(ir.module.get(), code.indexType(), "known_set");
    LLVMSetLinkage(memory, LLVMInternalLinkage);
    LLVMSetInitializer(memory, Int(0).in(code));
    LLVMSetAlignment(memory, 8);
    const auto atomic = [](Value access) {
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
        LLVMSetAlignment(access, 8);
        return access;
    };
    Value known = atomic(LLVMBuildLoad2(code.builder(), code.indexType(), memory, ""));
    code.finish(code.when(code.equal({code, known}, 0), {known}, [&](const Values&) {
        Value number = askProcessor(code).in(code);
        atomic(LLVMBuildStore(code.builder(), number, memory));
        return Values{number};
    })[0]);
}

Int SetChoice::askProcessor(Code& code) const {
    Int number = 0;
    for (std::int64_t set = 0; set < std::ssize(sets_); ++set) {
        number = code.select(emitSupportCheck(code, sets_[set]), set + 1, number);
    }
    return number;
}

Int SetChoice::numberOfSet(Code& code) const {
    return remembered_ == nullptr ? askProcessor(code) : Int(code, code.call(remembered_, {}));
}

void SetChoice::defineSupported(const std::string& prefix) const {
    Code code(ir_, prefix + "_supported", Type::Int32, {});
    code.finish(code.less(0, numberOfSet(code)));
}

void SetChoice::defineName(const std::string& name) const {
    if (sets_.size() == 1) {
        return;
    }
    Code code(ir_, setNameFunction(name), Type::Pointer, {});
    const Int number = numberOfSet(code);
    Ptr text = code.pointer(LLVMConstNull(code.pointerType()));
    for (std::int64_t set = 0; set < std::ssize(sets_); ++set) {
        Value own = LLVMBuildGlobalString(code.builder(), nameOf(sets_[set].isa).c_str(), "set_name");
        text = code.select(code.equal(number, set + 1), code.pointer(own), text);
    }
    code.finish(text.value());
}

void SetChoice::defineForward(const std::string& name, Type result, std::size_t parameters,
                              const std::vector<std::string>& callees) const {
    Code code(ir_, name, result, std::vector(parameters, Type::Pointer));
    const auto leaveThrough = [&](const std::string& callee) {
        Value call = code.call(callee, code.parameters(), result);
        LLVMSetTailCall(call, 1);
        code.finish(call);
    };
    const Int number = sets_.size() == 1 ? 1 : numberOfSet(code);
    for (std::int64_t set = 1; set < std::ssize(sets_); ++set) {
        LLVMBasicBlockRef own = LLVMAppendBasicBlockInContext(code.context(), code.function(), "set");
        LLVMBasicBlockRef others = LLVMAppendBasicBlockInContext(code.context(), code.function(), "others");
        LLVMBuildCondBr(code.builder(), code.equal(number, set + 1), own, others);
        LLVMPositionBuilderAtEnd(code.builder(), own);
        leaveThrough(callees.at(set));
        LLVMPositionBuilderAtEnd(code.builder(), others);
    }
    leaveThrough(callees.at(0));
}

} // namespace tw
