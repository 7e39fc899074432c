#pragma once

#include "engine/compiler/llvm/llvm_handles.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// The thin layer that lets a kernel read like its mathematics: integers, pointers, loops and branches, in SSA form.
// No optimiser runs on the result, so what is written inside a loop stays there.
namespace tw {

using Value = LLVMValueRef;
using Values = std::vector<Value>;

class Code;

/// A 64-bit index that is known now, or only when the kernel runs. Arithmetic on known ones emits nothing.
class Int {
public:
    Int(std::int64_t known) : known_(known) {}
    Int(Code& code, Value value) : code_(&code), value_(value) {}

    std::optional<std::int64_t> known() const { return code_ == nullptr ? std::optional(known_) : std::nullopt; }
    Value in(Code& code) const;

    friend Int operator+(const Int& a, const Int& b);
    friend Int operator-(const Int& a, const Int& b);
    friend Int operator*(const Int& a, const Int& b);
    /// For operands that are not negative.
    friend Int operator/(const Int& a, const Int& b);
    friend Int operator%(const Int& a, const Int& b);
    friend Int min(const Int& a, const Int& b);
    friend Int max(const Int& a, const Int& b);

private:
    template <typename Fold, typename Emit>
    static Int combine(const Int& a, const Int& b, Fold fold, Emit emit);

    Code* code_ = nullptr;
    Value value_ = nullptr;
    std::int64_t known_ = 0;
};

/// The address of an element, which is a float unless a type is given. Known offsets are kept apart until it is used,
/// where they become a displacement.
struct Ptr {
    Code* code = nullptr;
    Value base = nullptr;
    std::int64_t offset = 0;
    LLVMTypeRef element = nullptr;
    /// Whether it counts halves of `element`. Only even positions have an address.
    bool countsHalves = false;

    Ptr operator+(const Int& elements) const;
    /// Another address of the same kind of element.
    Ptr at(Value address) const { return {code, address, 0, element, countsHalves}; }
    Value value() const;
};

/// Of a function's result or parameter.
enum class Type { Void, Int32, Index, Pointer };

/// Writes one function.
class Code {
public:
    Code(IrModule& ir, const std::string& name, Type result, const std::vector<Type>& parameters);

    /// Ends the function. A truth value is widened to its result.
    void finish(Value result = nullptr);

    LLVMBuilderRef builder() const { return builder_.get(); }
    LLVMContextRef context() const { return context_; }
    Value function() const { return function_; }
    Value parameter(unsigned index) const { return LLVMGetParam(function_, index); }
    Values parameters() const;
    Ptr pointer(Value value) { return {this, value}; }

    LLVMTypeRef indexType() const { return LLVMInt64TypeInContext(context_); }
    LLVMTypeRef int32Type() const { return LLVMInt32TypeInContext(context_); }
    LLVMTypeRef floatType() const { return LLVMFloatTypeInContext(context_); }
    LLVMTypeRef pointerType() const { return LLVMPointerTypeInContext(context_, 0); }
    Value int32(std::int64_t value) const;

    Value less(const Int& a, const Int& b);
    Value equal(const Int& a, const Int& b);
    /// 0 <= index < extent.
    Value within(const Int& index, const Int& extent);
    Value both(Value a, Value b);
    Int select(Value condition, const Int& yes, const Int& no);
    Ptr select(Value condition, const Ptr& yes, const Ptr& no);

    /// Room on the stack for an array of that many 8-byte entries: pointers or indices.
    Value table(std::int64_t entries);
    Value tableOf(const Values& entries);
    void setEntry(Value table, const Int& index, Value entry);
    Ptr pointerEntry(Value table, const Int& index);
    Int indexEntry(Value table, const Int& index);

    /// for (index = begin; index < end; index += step) carried = body(index, carried)
    Values loop(const Int& begin, const Int& end, std::int64_t step, const Values& carried,
                const std::function<Values(Int, Values)>& body);
    void loop(const Int& begin, const Int& end, std::int64_t step, const std::function<void(Int)>& body);

    /// carried = condition ? yes(carried) : no(carried)
    Values when(Value condition, const Values& carried, const std::function<Values(Values)>& yes,
                const std::function<Values(Values)>& no = std::identity());
    void when(Value condition, const std::function<void()>& yes, const std::function<void()>& no);

    /// Of a function of this module, or through a pointer to one that returns nothing.
    Value call(Value function, Values arguments);
    /// Of a function of another object.
    Value call(const std::string& name, const Values& arguments, Type result = Type::Void);
    /// Vectors are taken as whatever vectors of their size it wants, which differs among versions of LLVM.
    Value intrinsic(const std::string& name, std::vector<LLVMTypeRef> overloads, Values arguments);

private:
    LLVMTypeRef typeOf(Type type) const;
    LLVMBasicBlockRef newBlock(const char* name);
    LLVMBasicBlockRef currentBlock() const { return LLVMGetInsertBlock(builder()); }
    void continueIn(LLVMBasicBlockRef block);
    Value entryAddress(Value table, const Int& index);

    LLVMContextRef context_;
    LLVMModuleRef module_;
    Value function_ = nullptr;
    BuilderHandle builder_;
};

} // namespace tw
