#include "engine/compiler/llvm/vector_math.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/narrow_floats.h"
#include "engine/compiler/program/approximations.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <limits>
#include <map>
#include <numbers>
#include <stdexcept>

namespace tw {
namespace {

using network::Operation;
using Limits = std::numeric_limits<float>;

constexpr std::int32_t fractionBits = 23;
constexpr std::int32_t exponentBias = 127;

class VectorMath {
public:
    /// The exponential and the logarithm are for float32 alone.
    explicit VectorMath(const Vectors& vectors)
        : code_(vectors.code()), builder_(code_.builder()), v_(vectors), floats_(LLVMTypeOf(vectors.zero())),
          integers_(LLVMVectorType(code_.int32Type(), static_cast<unsigned>(vectors.lanes))) {}

    Value apply(Operation operation, const Values& x) const {
        switch (operation) {
        case Operation::Add:
            return v_.add(x[0], x[1]);
        case Operation::Subtract:
            return v_.subtract(x[0], x[1]);
        case Operation::Multiply:
            return v_.multiply(x[0], x[1]);
        case Operation::Divide:
            return LLVMBuildFDiv(builder_, x[0], x[1], "");
        case Operation::MultiplyAdd:
            return v_.multiplyAdd(x[0], x[1], x[2]);
        case Operation::Less:
        case Operation::Equal:
            return LLVMBuildFCmp(builder_, operation == Operation::Less ? LLVMRealOLT : LLVMRealOEQ, x[0], x[1], "");
        case Operation::Maximum:
            return unlessNan(x[1], v_.ifLess(x[0], x[1], x[1], x[0]));
        case Operation::Minimum:
            return unlessNan(x[1], v_.ifLess(x[1], x[0], x[1], x[0]));
        case Operation::Absolute:
            return code_.intrinsic("llvm.fabs", {floats_}, x);
        case Operation::Round:
            return code_.intrinsic("llvm.roundeven", {floats_}, x);
        case Operation::AsInteger:
            return LLVMBuildFPToSI(builder_, x[0], integers_, "");
        case Operation::SquareRoot:
            return code_.intrinsic("llvm.sqrt", {floats_}, x);
        case Operation::Exponential:
            return exponential(x[0]);
        case Operation::Logarithm:
            return logarithm(x[0]);
        default:
            throw std::logic_error("Floats have no such operation");
        }
    }

private:
    /// `x` where it is NaN, and elsewhere the other. For a constant `x` it costs nothing.
    Value unlessNan(Value x, Value other) const {
        return LLVMBuildSelect(builder_, LLVMBuildFCmp(builder_, LLVMRealUNO, x, x, ""), x, other, "");
    }

    Value integer(std::int32_t value) const { return v_.repeated(code_.int32(value)); }
    Value bitsOf(Value floats) const { return LLVMBuildBitCast(builder_, floats, integers_, ""); }
    Value fromBits(Value bits) const { return LLVMBuildBitCast(builder_, bits, floats_, ""); }
    Value asExponent(Value n) const { return LLVMBuildShl(builder_, n, integer(fractionBits), ""); }

    /// The coefficients start with the highest.
    Value polynomial(Value x, std::initializer_list<float> coefficients) const {
        Value sum = nullptr;
        for (const float coefficient : coefficients) {
            sum = sum == nullptr ? v_.constant(coefficient) : v_.multiplyAdd(sum, x, v_.constant(coefficient));
        }
        return sum;
    }

    /// 2^(n - 1) * 2e^r, with n the integer that leaves |r| under ln(2) / 2. 2^n can overflow where the result does
    /// not.
    Value exponential(Value x) const {
        // Beyond these the result is zero or infinite.
        Value least = v_.constant(-87.5F);
        Value most = v_.constant(89);
        x = v_.ifLess(x, least, least, x);
        x = v_.ifLess(most, x, most, x);
        // Adding this leaves the exponent of 2^(n - 1) in the lowest bits.
        Value rounding = v_.constant(0x1.8p23F + exponentBias - 1);
        Value shifted = v_.multiplyAdd(x, v_.constant(std::numbers::log2e_v<float>), rounding);
        Value whole = v_.subtract(shifted, rounding);
        // Unless the product is fused, ln(2) comes in two parts, of which the first multiplies exactly.
        const float first = v_.isa == Isa::Sse2 ? 0x1.63p-1F : std::numbers::ln2_v<float>;
        Value r = v_.multiplyAdd(whole, v_.constant(-first), x);
        if (v_.isa == Isa::Sse2) {
            r = v_.multiplyAdd(whole, v_.constant(static_cast<float>(first - std::numbers::ln2)), r);
        }
        // Fitted to within 1e-7.
        Value series = polynomial(r, {0.0165805947F, 0.0837960467F, 0.333352745F, 0.999982953F, 1.9999994F, 2});
        return v_.multiply(series, fromBits(asExponent(bitsOf(shifted))));
    }

    /// n * ln(2) + 2 * atanh((m - 1) / (m + 1)), for x = 2^n * m with m between the roots of 1/2 and 2.
    Value logarithm(Value x) const {
        Value lowest = integer(std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2));
        Value n = LLVMBuildAShr(builder_, LLVMBuildSub(builder_, bitsOf(x), lowest, ""), integer(fractionBits), "");
        Value m = fromBits(LLVMBuildSub(builder_, bitsOf(x), asExponent(n), ""));
        Value s = LLVMBuildFDiv(builder_, v_.subtract(m, v_.constant(1)), v_.add(m, v_.constant(1)), "");
        Value ofFraction = v_.multiply(s, polynomial(v_.multiply(s, s), {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2}));
        Value result = v_.multiplyAdd(LLVMBuildSIToFP(builder_, n, floats_, ""),
                                      v_.constant(std::numbers::ln2_v<float>), ofFraction);
        result = v_.ifLess(x, v_.constant(Limits::infinity()), result, x);
        result = v_.ifLess(x, v_.constant(Limits::min()), v_.constant(-Limits::infinity()), result);
        return v_.ifLess(x, v_.zero(), v_.constant(Limits::quiet_NaN()), result);
    }

    Code& code_;
    LLVMBuilderRef builder_;
    const Vectors& v_;
    LLVMTypeRef floats_;
    LLVMTypeRef integers_;
};

class IntegerMath {
public:
    IntegerMath(const Vectors& vectors, LLVMTypeRef type, bool isSigned)
        : v_(vectors), builder_(vectors.code().builder()), element_(LLVMGetElementType(type)), signed_(isSigned) {}

    Value apply(Operation operation, const Values& x) const {
        switch (operation) {
        case Operation::Less:
            return less(x[0], x[1]);
        case Operation::Equal:
            return equal(x[0], x[1]);
        case Operation::Divide:
            return quotient(x[0], x[1]);
        case Operation::Remainder:
            return select(equal(x[1], number(0)), number(0),
                          LLVMBuildSub(builder_, x[0], LLVMBuildMul(builder_, quotient(x[0], x[1]), x[1], ""), ""));
        case Operation::MultiplyAdd:
            return LLVMBuildAdd(builder_, LLVMBuildMul(builder_, x[0], x[1], ""), x[2], "");
        case Operation::Maximum:
            return select(less(x[0], x[1]), x[1], x[0]);
        case Operation::Minimum:
            return select(less(x[1], x[0]), x[1], x[0]);
        case Operation::Absolute:
            return select(less(x[0], number(0)), LLVMBuildNeg(builder_, x[0], ""), x[0]);
        case Operation::ShiftLeft:
        case Operation::ShiftRight:
            return shifted(x[0], x[1], operation == Operation::ShiftLeft);
        default:
            static const std::map<Operation, LLVMOpcode> opcodes = {
                {Operation::Add, LLVMAdd}, {Operation::Subtract, LLVMSub}, {Operation::Multiply, LLVMMul},
                {Operation::And, LLVMAnd}, {Operation::Or, LLVMOr},        {Operation::Xor, LLVMXor}};
            return LLVMBuildBinOp(builder_, opcodes.at(operation), x[0], x[1], "");
        }
    }

private:
    Value number(std::int64_t value) const {
        return v_.repeated(LLVMConstInt(element_, static_cast<std::uint64_t>(value), value < 0 ? 1 : 0));
    }
    Value less(Value a, Value b) const { return LLVMBuildICmp(builder_, signed_ ? LLVMIntSLT : LLVMIntULT, a, b, ""); }
    Value equal(Value a, Value b) const { return LLVMBuildICmp(builder_, LLVMIntEQ, a, b, ""); }
    Value select(Value condition, Value yes, Value no) const {
        return LLVMBuildSelect(builder_, condition, yes, no, "");
    }

    /// The processor traps on a divisor of 0, and on the least integer over -1.
    Value quotient(Value a, Value b) const {
        Value byZero = equal(b, number(0));
        Value divisor = select(byZero, number(1), b);
        if (!signed_) {
            return select(byZero, number(0), LLVMBuildUDiv(builder_, a, divisor, ""));
        }
        Value negates = equal(b, number(-1));
        Value result = LLVMBuildSDiv(builder_, a, select(negates, number(1), divisor), "");
        return select(byZero, number(0), select(negates, LLVMBuildNeg(builder_, a, ""), result));
    }

    Value shifted(Value x, Value bits, bool left) const {
        const std::int64_t most = LLVMGetIntTypeWidth(element_) - 1;
        Value keepsSome = LLVMBuildICmp(builder_, LLVMIntULE, bits, number(most), "");
        Value result = LLVMBuildBinOp(builder_,
                                      left      ? LLVMShl
                                      : signed_ ? LLVMAShr
                                                : LLVMLShr,
                                      x, select(keepsSome, bits, number(most)), "");
        return left || !signed_ ? select(keepsSome, result, number(0)) : result;
    }

    const Vectors& v_;
    LLVMBuilderRef builder_;
    LLVMTypeRef element_;
    bool signed_;
};

enum class Reads { Once, ForEachUse };

class FormulaEmitter {
public:
    FormulaEmitter(const Vectors& vectors, const std::function<Value(const network::View&)>& read, Value total,
                   Reads reads)
        : vectors_(vectors), read_(read), total_(total), reads_(reads) {}

    Value emit(const network::Formula& formula) {
        const network::Term* term = formula.term();
        if (!values_.contains(term) || (reads_ == Reads::ForEachUse && formula.view() != nullptr)) {
            Value value = emitAnew(*term);
            values_[term] = value;
        }
        return values_.at(term);
    }

private:
    Value emitAnew(const network::Term& term) {
        const bool isInstruction = term.operation == Operation::Round && vectors_.isa != Isa::Sse2;
        if (std::optional<network::Formula> approximation = isInstruction ? std::nullopt : approximationOf(term)) {
            return emit(approximations_.emplace_back(*approximation));
        }
        // What is only read waits in memory until the other operands are computed.
        for (const network::Formula& operand : term.operands) {
            if (operand.view() == nullptr) {
                emit(operand);
            }
        }
        const Values operands = transformed(term.operands, [&](const network::Formula& each) { return emit(each); });
        switch (term.operation) {
        case Operation::Constant:
            return constant(term);
        case Operation::Read:
            return read_(term.view);
        case Operation::Total:
            return total_;
        case Operation::Convert:
            return emitConversion(vectors_, operands[0], term.operands[0].type(), term.type);
        default:
            return emitOperation(vectors_, term.operation, operands, term.operands.back().type());
        }
    }

    Value constant(const network::Term& term) const {
        if (isNarrowFloat(term.type)) {
            return emitNarrowing(vectors_, vectors_.constant(static_cast<float>(term.real)), term.type);
        }
        LLVMTypeRef type = term.type == ElementType::Bool ? LLVMInt1TypeInContext(vectors_.code().context())
                                                          : vectors_.of(term.type).elementType();
        return vectors_.repeated(isFloat(term.type) ? LLVMConstReal(type, term.real)
                                                    : LLVMConstInt(type, static_cast<std::uint64_t>(term.bits),
                                                                   network::isSigned(term.type) ? 1 : 0));
    }

    const Vectors& vectors_;
    const std::function<Value(const network::View&)>& read_;
    Value total_;
    Reads reads_;
    std::map<const network::Term*, Value> values_;
    /// Kept, so that no later term gets the address of one of theirs.
    std::deque<network::Formula> approximations_;
};

} // namespace

Value emitOperation(const Vectors& vectors, Operation operation, const Values& operands, ElementType type) {
    if (operation == Operation::Select) {
        return LLVMBuildSelect(vectors.code().builder(), operands[0], operands[1], operands[2], "");
    }
    return isFloat(type)
               ? VectorMath(vectors.of(type)).apply(operation, operands)
               : IntegerMath(vectors, LLVMTypeOf(operands[0]), network::isSigned(type)).apply(operation, operands);
}

Value emitConversion(const Vectors& vectors, Value x, ElementType from, ElementType to) {
    LLVMBuilderRef builder = vectors.code().builder();
    if (from == to) {
        return x;
    }
    if (isNarrowFloat(from)) {
        return emitConversion(vectors, emitWidening(vectors, x, from), ElementType::F32, to);
    }
    if (isNarrowFloat(to)) {
        return emitNarrowing(vectors, emitConversion(vectors, x, from, ElementType::F32), to);
    }
    if (to == ElementType::Bool) {
        Value zero = LLVMConstNull(LLVMTypeOf(x));
        return isFloat(from) ? LLVMBuildFCmp(builder, LLVMRealUNE, x, zero, "")
                             : LLVMBuildICmp(builder, LLVMIntNE, x, zero, "");
    }
    LLVMTypeRef type = LLVMTypeOf(vectors.of(to).zero());
    if (isFloat(to)) {
        return isFloat(from) ? LLVMBuildFPCast(builder, x, type, "")
                             : LLVMBuildCast(builder, network::isSigned(from) ? LLVMSIToFP : LLVMUIToFP, x, type, "");
    }
    if (isFloat(from)) {
        x = vectors.code().intrinsic(to == ElementType::U64 ? "llvm.fptoui.sat" : "llvm.fptosi.sat",
                                     {LLVMTypeOf(vectors.of(ElementType::I64).zero()), LLVMTypeOf(x)}, {x});
    }
    return LLVMBuildIntCast2(builder, x, type, network::isSigned(from) ? 1 : 0, "");
}

Value emitFormula(const Vectors& vectors, const network::Formula& formula,
                  const std::function<Value(const network::View&)>& read, Value total) {
    return FormulaEmitter(vectors, read, total, Reads::Once).emit(formula);
}

Values emitInStep(const Vectors& vectors, const network::Formula& formula, std::size_t count,
                  const std::function<Value(const network::View&, std::size_t)>& read) {
    // LLVM splits the wide vector again, and drops the parts that only fill it up.
    const Vectors wide = vectors.times(static_cast<std::int64_t>(std::bit_ceil(count)));
    const std::function<Value(const network::View&)> readAll = [&](const network::View& view) {
        Values parts;
        for (std::size_t index = 0; index < std::bit_ceil(count); ++index) {
            parts.push_back(index < count ? read(view, index) : parts.back());
        }
        for (std::int64_t width = 2 * vectors.lanes; parts.size() > 1; width *= 2) {
            for (std::size_t pair = 0; pair < parts.size() / 2; ++pair) {
                parts[pair] = vectors.shuffle(parts[2 * pair], parts[2 * pair + 1], std::identity(), width);
            }
            parts.resize(parts.size() / 2);
        }
        return parts.front();
    };
    Value all = FormulaEmitter(wide, readAll, nullptr, Reads::ForEachUse).emit(formula);
    Values results;
    for (std::int64_t first = 0; results.size() < count; first += vectors.lanes) {
        results.push_back(vectors.shuffle(all, all, [&](std::int64_t lane) { return first + lane; }));
    }
    return results;
}

} // namespace tw
