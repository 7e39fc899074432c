#include "engine/compiler/llvm/code.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tw {
namespace {

Value pick(LLVMBuilderRef builder, LLVMIntPredicate predicate, Value a, Value b) {
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, predicate, a, b, ""), a, b, "");
}

std::optional<bool> knownTruth(Value condition) {
    return LLVMIsAConstantInt(condition) != nullptr ? std::optional(LLVMConstIntGetZExtValue(condition) != 0)
                                                    : std::nullopt;
}

LLVMTypeRef functionType(LLVMTypeRef result, std::vector<LLVMTypeRef> parameters) {
    return LLVMFunctionType(result, parameters.data(), static_cast<unsigned>(parameters.size()), 0);
}

void addIncoming(Value phi, Value value, LLVMBasicBlockRef from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

Value phiFrom(LLVMBuilderRef builder, Value value, LLVMBasicBlockRef from) {
    Value phi = LLVMBuildPhi(builder, LLVMTypeOf(value), "");
    addIncoming(phi, value, from);
    return phi;
}

} // namespace

Value Int::in(Code& code) const {
    return code_ != nullptr ? value_ : LLVMConstInt(code.indexType(), static_cast<unsigned long long>(known_), 1);
}

template <typename Fold, typename Emit>
Int Int::combine(const Int& a, const Int& b, Fold fold, Emit emit) {
    if (a.known() && b.known()) {
        return fold(a.known_, b.known_);
    }
    Code& code = a.code_ != nullptr ? *a.code_ : *b.code_;
    return {code, emit(code.builder(), a.in(code), b.in(code), "")};
}

Int operator+(const Int& a, const Int& b) {
    if (a.known() == 0 || b.known() == 0) {
        return a.known() == 0 ? b : a;
    }
    return Int::combine(a, b, std::plus<>(), LLVMBuildAdd);
}

Int operator-(const Int& a, const Int& b) {
    if (a.value_ != nullptr && a.value_ == b.value_) {
        return 0;
    }
    return b.known() == 0 ? a : Int::combine(a, b, std::minus<>(), LLVMBuildSub);
}

Int operator*(const Int& a, const Int& b) {
    if (a.known() == 0 || b.known() == 1) {
        return a;
    }
    if (b.known() == 0 || a.known() == 1) {
        return b;
    }
    return Int::combine(a, b, std::multiplies<>(), LLVMBuildMul);
}

Int operator/(const Int& a, const Int& b) {
    return b.known() == 1 ? a : Int::combine(a, b, std::divides<>(), LLVMBuildUDiv);
}

Int operator%(const Int& a, const Int& b) {
    return b.known() == 1 ? Int(0) : Int::combine(a, b, std::modulus<>(), LLVMBuildURem);
}

Int min(const Int& a, const Int& b) {
    return Int::combine(
        a, b, [](std::int64_t x, std::int64_t y) { return std::min(x, y); },
        [](LLVMBuilderRef builder, Value x, Value y, const char*) { return pick(builder, LLVMIntSLT, x, y); });
}

Int max(const Int& a, const Int& b) {
    return Int::combine(
        a, b, [](std::int64_t x, std::int64_t y) { return std::max(x, y); },
        [](LLVMBuilderRef builder, Value x, Value y, const char*) { return pick(builder, LLVMIntSGT, x, y); });
}

Ptr Ptr::operator+(const Int& elements) const {
    if (const auto known = elements.known()) {
        return {code, base, offset + *known, element, countsHalves};
    }
    Value index = (elements / (countsHalves ? 2 : 1)).in(*code);
    LLVMTypeRef type = element != nullptr ? element : code->floatType();
    return {code, LLVMBuildGEP2(code->builder(), type, base, &index, 1, ""), offset, element, countsHalves};
}

Value Ptr::value() const {
    return offset == 0 ? base : (*this + Int(*code, Int(offset).in(*code))).base;
}

Code::Code(IrModule& ir, const std::string& name, Type result, const std::vector<Type>& parameters)
    : context_(ir.context.get()), module_(ir.module.get()), builder_(LLVMCreateBuilderInContext(context_)) {
    function_ =
        LLVMAddFunction(module_, name.c_str(),
                        functionType(typeOf(result), transformed(parameters, [&](Type type) { return typeOf(type); })));
    continueIn(newBlock("entry"));
}

void Code::finish(Value result) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function_));
    type == typeOf(Type::Void) ? LLVMBuildRetVoid(builder())
                               : LLVMBuildRet(builder(), LLVMBuildZExtOrBitCast(builder(), result, type, ""));
}

LLVMTypeRef Code::typeOf(Type type) const {
    return std::array{LLVMVoidTypeInContext(context_), int32Type(), indexType(), pointerType()}.at(
        static_cast<std::size_t>(type));
}

Values Code::parameters() const {
    Values all(LLVMCountParams(function_));
    LLVMGetParams(function_, all.data());
    return all;
}

Value Code::int32(std::int64_t value) const {
    return LLVMConstInt(int32Type(), static_cast<std::uint32_t>(value), 0);
}

Value Code::less(const Int& a, const Int& b) {
    return LLVMBuildICmp(builder(), LLVMIntSLT, a.in(*this), b.in(*this), "");
}

Value Code::equal(const Int& a, const Int& b) {
    return LLVMBuildICmp(builder(), LLVMIntEQ, a.in(*this), b.in(*this), "");
}

Value Code::within(const Int& index, const Int& extent) {
    return LLVMBuildICmp(builder(), LLVMIntULT, index.in(*this), extent.in(*this), "");
}

Value Code::both(Value a, Value b) {
    return LLVMBuildAnd(builder(), a, b, "");
}

Int Code::select(Value condition, const Int& yes, const Int& no) {
    if (const auto truth = knownTruth(condition)) {
        return *truth ? yes : no;
    }
    return {*this, LLVMBuildSelect(builder(), condition, yes.in(*this), no.in(*this), "")};
}

Ptr Code::select(Value condition, const Ptr& yes, const Ptr& no) {
    if (const auto truth = knownTruth(condition)) {
        return *truth ? yes : no;
    }
    Value first = yes.value();
    return pointer(LLVMBuildSelect(builder(), condition, first, no.value(), ""));
}

Value Code::table(std::int64_t entries) {
    // Only an allocation in the entry block is part of the fixed frame.
    const BuilderHandle atEntry(LLVMCreateBuilderInContext(context_));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function_);
    LLVMPositionBuilder(atEntry.get(), entry, LLVMGetFirstInstruction(entry));
    Value table = LLVMBuildAlloca(atEntry.get(), LLVMArrayType2(indexType(), entries), "table");
    LLVMSetAlignment(table, 8);
    return table;
}

Value Code::tableOf(const Values& entries) {
    Value filled = table(std::ssize(entries));
    for (std::int64_t index = 0; index < std::ssize(entries); ++index) {
        setEntry(filled, index, entries[index]);
    }
    return filled;
}

Value Code::entryAddress(Value table, const Int& index) {
    Value position = index.in(*this);
    return LLVMBuildGEP2(builder(), indexType(), table, &position, 1, "");
}

void Code::setEntry(Value table, const Int& index, Value entry) {
    LLVMBuildStore(builder(), entry, entryAddress(table, index));
}

Ptr Code::pointerEntry(Value table, const Int& index) {
    return pointer(LLVMBuildLoad2(builder(), pointerType(), entryAddress(table, index), ""));
}

Int Code::indexEntry(Value table, const Int& index) {
    return {*this, LLVMBuildLoad2(builder(), indexType(), entryAddress(table, index), "")};
}

Values Code::loop(const Int& begin, const Int& end, std::int64_t step, const Values& carried,
                  const std::function<Values(Int, Values)>& body) {
    const bool counted = begin.known() && end.known();
    if (counted && *begin.known() + step >= *end.known()) {
        return *begin.known() < *end.known() ? body(begin, carried) : carried;
    }
    return when(less(begin, end), carried, [&](const Values& initial) {
        LLVMBasicBlockRef before = currentBlock();
        LLVMBasicBlockRef top = newBlock("loop");
        LLVMBuildBr(builder(), top);
        continueIn(top);
        Value index = phiFrom(builder(), begin.in(*this), before);
        const Values phis = transformed(initial, [&](Value value) { return phiFrom(builder(), value, before); });

        Values results = body({*this, index}, phis);
        const Int next = Int(*this, index) + step;
        addIncoming(index, next.in(*this), currentBlock());
        for (std::size_t position = 0; position < phis.size(); ++position) {
            addIncoming(phis[position], results.at(position), currentBlock());
        }
        LLVMBasicBlockRef after = newBlock("after");
        LLVMBuildCondBr(builder(), less(next, end), top, after);
        continueIn(after);
        return results;
    });
}

void Code::loop(const Int& begin, const Int& end, std::int64_t step, const std::function<void(Int)>& body) {
    loop(begin, end, step, {}, [&](const Int& index, const Values&) {
        body(index);
        return Values();
    });
}

Values Code::when(Value condition, const Values& carried, const std::function<Values(Values)>& yes,
                  const std::function<Values(Values)>& no) {
    if (const auto truth = knownTruth(condition)) {
        return (*truth ? yes : no)(carried);
    }
    LLVMBasicBlockRef then = newBlock("then");
    LLVMBasicBlockRef otherwise = newBlock("else");
    LLVMBasicBlockRef joined = newBlock("joined");
    LLVMBuildCondBr(builder(), condition, then, otherwise);
    const auto emitBranch = [&](LLVMBasicBlockRef start, const std::function<Values(Values)>& body) {
        continueIn(start);
        Values results = body(carried);
        LLVMBuildBr(builder(), joined);
        return std::pair(std::move(results), currentBlock());
    };
    const auto [ifYes, lastOfYes] = emitBranch(then, yes);
    const auto [ifNo, lastOfNo] = emitBranch(otherwise, no);
    continueIn(joined);
    Values merged(carried.size());
    for (std::size_t position = 0; position < carried.size(); ++position) {
        merged[position] = phiFrom(builder(), ifNo.at(position), lastOfNo);
        addIncoming(merged[position], ifYes.at(position), lastOfYes);
    }
    return merged;
}

void Code::when(Value condition, const std::function<void()>& yes, const std::function<void()>& no) {
    const auto carrying = [](const std::function<void()>& body) {
        return [&body](const Values& nothing) {
            body();
            return nothing;
        };
    };
    when(condition, {}, carrying(yes), carrying(no));
}

Value Code::call(Value function, Values arguments) {
    LLVMTypeRef type = LLVMIsAFunction(function) != nullptr
                           ? LLVMGlobalGetValueType(function)
                           : functionType(typeOf(Type::Void), transformed(arguments, LLVMTypeOf));
    return LLVMBuildCall2(builder(), type, function, arguments.data(), static_cast<unsigned>(arguments.size()), "");
}

Value Code::call(const std::string& name, const Values& arguments, Type result) {
    Value known = LLVMGetNamedFunction(module_, name.c_str());
    LLVMTypeRef type = functionType(typeOf(result), transformed(arguments, LLVMTypeOf));
    return call(known != nullptr ? known : LLVMAddFunction(module_, name.c_str(), type), arguments);
}

Value Code::intrinsic(const std::string& name, std::vector<LLVMTypeRef> overloads, Values arguments) {
    const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
    if (id == 0) {
        throw std::logic_error("This LLVM has no " + name);
    }
    Value function = LLVMGetIntrinsicDeclaration(module_, id, overloads.data(), overloads.size());
    for (unsigned index = 0; index < arguments.size(); ++index) {
        arguments[index] = LLVMBuildBitCast(builder(), arguments[index], LLVMTypeOf(LLVMGetParam(function, index)), "");
    }
    return call(function, std::move(arguments));
}

LLVMBasicBlockRef Code::newBlock(const char* name) {
    return LLVMAppendBasicBlockInContext(context_, function_, name);
}

void Code::continueIn(LLVMBasicBlockRef block) {
    if (LLVMBasicBlockRef last = LLVMGetLastBasicBlock(function_); last != block) {
        LLVMMoveBasicBlockAfter(block, last);
    }
    LLVMPositionBuilderAtEnd(builder(), block);
}

} // namespace tw
