#include "engine/workloads/proposal/value.h"

#include <algorithm>
#include <array>

namespace tw::proposal {
namespace {

/// Beyond this, a double no longer holds every whole number.
constexpr double mostExact = 0x1p53;

Value truth(bool mayHold, bool mayFail) {
    return {mayFail ? 0.0 : 1.0, mayHold ? 1.0 : 0.0};
}

/// For what is monotonic in each operand.
Value atCorners(const Value& left, const Value& right, double (*operation)(double, double)) {
    if (left.isKnown() && right.isKnown()) {
        return Value::of(operation(left.low, right.low));
    }
    std::array corners = {operation(left.low, right.low), operation(left.low, right.high),
                          operation(left.high, right.low), operation(left.high, right.high)};
    std::ranges::replace_if(corners, [](double corner) { return std::isnan(corner); }, 0.0);
    return {std::ranges::min(corners), std::ranges::max(corners)};
}

Value bitwise(CXBinaryOperatorKind operation, const Value& left, const Value& right) {
    if (left.isKnown() && right.isKnown() && std::abs(left.low) < mostExact) {
        const auto one = static_cast<std::int64_t>(left.low);
        // A mask such as ~(size_t)7 is too large to be exact.
        const auto other = std::abs(right.low) < mostExact ? static_cast<std::int64_t>(right.low) : -1;
        return Value::of(static_cast<double>(operation == CXBinaryOperator_And  ? one & other
                                             : operation == CXBinaryOperator_Or ? one | other
                                                                                : one ^ other));
    }
    if (operation == CXBinaryOperator_And && (left.low >= 0 || right.low >= 0)) {
        return {0, std::min(left.low >= 0 ? left.high : HUGE_VAL, right.low >= 0 ? right.high : HUGE_VAL)};
    }
    const double ones = std::exp2(std::ceil(std::log2(std::max(left.high, right.high) + 1))) - 1;
    return left.low >= 0 && right.low >= 0 ? Value{0, ones} : Value();
}

Value bare(CXBinaryOperatorKind operation, const Value& left, const Value& right, bool isWhole) {
    const bool overlap = left.low <= right.high && right.low <= left.high;
    switch (operation) {
    case CXBinaryOperator_Add:
        return {left.low + right.low, left.high + right.high};
    case CXBinaryOperator_Sub:
        return {left.low - right.high, left.high - right.low};
    case CXBinaryOperator_Mul:
        return atCorners(left, right, [](double one, double other) { return one * other; });
    case CXBinaryOperator_Div:
        return right.mayBeFalse() ? Value()
               : isWhole          ? atCorners(left, right, [](double one, double by) { return std::trunc(one / by); })
                                  : atCorners(left, right, [](double one, double by) { return one / by; });
    case CXBinaryOperator_Rem:
        return left.isKnown() && right.isKnown() ? Value::of(std::fmod(left.low, right.low))
                                                 : Value{left.low < 0 ? 1 - right.high : 0, right.high - 1};
    case CXBinaryOperator_Shl:
        return atCorners(left, right, [](double one, double by) { return one * std::exp2(by); });
    case CXBinaryOperator_Shr:
        return atCorners(left, right, [](double one, double by) { return std::floor(one / std::exp2(by)); });
    case CXBinaryOperator_LT:
        return truth(left.low < right.high, left.high >= right.low);
    case CXBinaryOperator_GT:
        return truth(left.high > right.low, left.low <= right.high);
    case CXBinaryOperator_LE:
        return truth(left.low <= right.high, left.high > right.low);
    case CXBinaryOperator_GE:
        return truth(left.high >= right.low, left.low < right.high);
    case CXBinaryOperator_EQ:
        return truth(overlap, !overlap || !left.isKnown() || !right.isKnown());
    case CXBinaryOperator_NE:
        return truth(!overlap || !left.isKnown() || !right.isKnown(), overlap);
    case CXBinaryOperator_And:
    case CXBinaryOperator_Or:
    case CXBinaryOperator_Xor:
        return bitwise(operation, left, right);
    default:
        return {};
    }
}

} // namespace

Value either(const Value& one, const Value& other) {
    if (one.isNothing() || other.isNothing() || one.target != other.target) {
        return other.isNothing() || (!one.isNothing() && other.target < 0) ? one : other;
    }
    return {std::min(one.low, other.low), std::max(one.high, other.high), one.target, one.isRaw && other.isRaw,
            one.sources | other.sources};
}

Value computed(CXBinaryOperatorKind operation, Value left, Value right, bool isWhole) {
    const bool compares = operation >= CXBinaryOperator_LT && operation <= CXBinaryOperator_NE;
    if (compares && left.target != right.target) {
        return truth(operation != CXBinaryOperator_EQ, operation != CXBinaryOperator_NE);
    }
    Value result = left.isNothing() || right.isNothing() ? Value() : bare(operation, left, right, isWhole);
    if (std::isnan(result.low) || std::isnan(result.high) || result.isNothing()) {
        result = {};
    }
    const bool moves = operation == CXBinaryOperator_Add || operation == CXBinaryOperator_Sub;
    result.target = moves && right.target < 0 ? left.target : -1;
    result.sources = compares ? 0 : left.sources | right.sources;
    return result;
}

Value valuesOf(ElementType type) {
    const double count = std::exp2(8.0 * static_cast<double>(bytesOf(type)));
    return isFloat(type) ? Value() : type >= ElementType::U8 ? Value{0, count - 1} : Value{-count / 2, count / 2 - 1};
}

Value converted(Value value, std::optional<ElementType> type) {
    if (!type || isFloat(*type) || value.isNothing()) {
        return value;
    }
    value.low = std::trunc(value.low);
    value.high = std::trunc(value.high);
    value.target = -1;
    // A small negative number stays, so that a mask or a count that runs down keeps its meaning in a wide type.
    const bool isWide = bytesOf(*type) >= 4;
    if (isWide && value.low > -0x1p31 && value.high < 0x1p31) {
        return value;
    }
    const Value limits = valuesOf(*type);
    const bool fits = value.low >= limits.low && value.high <= limits.high;
    return fits ? value : Value{limits.low, limits.high, -1, false, value.sources};
}

} // namespace tw::proposal
