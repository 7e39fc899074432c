#include "engine/compiler/llvm/vector_math.h"

#include "engine/base/text.h"

#include <bit>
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
    VectorMath(Code& code, const Vectors& vectors)
        : code_(code), builder_(code.builder()), v_(vectors), floats_(LLVMTypeOf(vectors.zero())),
          integers_(LLVMVectorType(code.int32Type(), static_cast<unsigned>(vectors.lanes))) {}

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
        case Operation::IfLess:
            return v_.ifLess(x[0], x[1], x[2], x[3]);
        case Operation::Maximum:
            return unlessNan(x[1], v_.ifLess(x[0], x[1], x[1], x[0]));
        case Operation::Minimum:
            return unlessNan(x[1], v_.ifLess(x[1], x[0], x[1], x[0]));
        case Operation::Absolute:
            return code_.intrinsic("llvm.fabs", {floats_}, x);
        case Operation::SquareRoot:
            return code_.intrinsic("llvm.sqrt", {floats_}, x);
        case Operation::Exponential:
            return exponential(x[0]);
        case Operation::Logarithm:
            return logarithm(x[0]);
        default:
            throw std::logic_error("A formula's leaf has operands");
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
    Value powerOfTwo(Value n) const {
        return fromBits(asExponent(LLVMBuildAdd(builder_, n, integer(exponentBias), "")));
    }

    /// The coefficients start with the highest.
    Value polynomial(Value x, std::initializer_list<float> coefficients) const {
        Value sum = nullptr;
        for (const float coefficient : coefficients) {
            sum = sum == nullptr ? v_.constant(coefficient) : v_.multiplyAdd(sum, x, v_.constant(coefficient));
        }
        return sum;
    }

    /// 2^n * e^r, with n the integer that leaves |r| under ln(2) / 2.
    Value exponential(Value x) const {
        // Beyond these the result is zero or infinite.
        Value least = v_.constant(-104);
        Value most = v_.constant(89);
        x = v_.ifLess(x, least, least, x);
        x = v_.ifLess(most, x, most, x);
        // Adding this leaves a whole number in the lowest bits.
        Value rounding = v_.constant(0x1.8p23F);
        Value shifted = v_.multiplyAdd(x, v_.constant(std::numbers::log2e_v<float>), rounding);
        Value whole = v_.subtract(shifted, rounding);
        // ln(2) in two parts, of which the first multiplies exactly.
        Value r = v_.multiplyAdd(whole, v_.constant(-0x1.63p-1F), x);
        r = v_.multiplyAdd(whole, v_.constant(static_cast<float>(0x1.63p-1 - std::numbers::ln2)), r);
        Value series = polynomial(r, {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1});
        // In two halves, since 2^n alone can be out of range where the result is not.
        Value n = LLVMBuildSub(builder_, bitsOf(shifted), bitsOf(rounding), "");
        Value half = LLVMBuildAShr(builder_, n, integer(1), "");
        return v_.multiply(v_.multiply(series, powerOfTwo(half)), powerOfTwo(LLVMBuildSub(builder_, n, half, "")));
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

} // namespace

Value emitOperation(Code& code, const Vectors& vectors, Operation operation, const Values& operands) {
    return VectorMath(code, vectors).apply(operation, operands);
}

Value emitFormula(Code& code, const Vectors& vectors, const network::Formula& formula,
                  const std::function<Value(const network::View&)>& read, Value total) {
    const VectorMath math(code, vectors);
    std::map<const network::Term*, Value> values;
    for (const network::Term* term : formula.terms()) {
        const Values operands = transformed(term->operands, [&](const auto& each) { return values.at(each.term()); });
        values[term] = term->operation == Operation::Constant ? vectors.constant(term->constant)
                       : term->operation == Operation::Read   ? read(term->view)
                       : term->operation == Operation::Total  ? total
                                                              : math.apply(term->operation, operands);
    }
    return values.at(formula.term());
}

} // namespace tw
