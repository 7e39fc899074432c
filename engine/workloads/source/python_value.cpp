#include "engine/workloads/source/python_value.h"

#include "engine/base/text.h"

#include <QRegularExpression>
#include <QtNumeric>

#include <algorithm>
#include <cmath>
#include <optional>

namespace tw::python {
namespace {

using Integer = std::int64_t;
using SharedList = std::shared_ptr<const List>;
using SharedSymbol = std::shared_ptr<const Symbol>;

template <typename Kind>
bool is(const Value& value) {
    return std::holds_alternative<Kind>(value);
}

bool isNumber(const Value& value) {
    return is<Integer>(value) || is<double>(value);
}

/// Null if both are known.
const Symbol* symbolAmong(const Value& left, const Value& right) {
    const auto* found = std::get_if<SharedSymbol>(is<SharedSymbol>(left) ? &left : &right);
    return found == nullptr ? nullptr : found->get();
}

[[noreturn]] void refuse(const Value& value, std::string_view needed) {
    const std::string what = is<std::string>(value)  ? concat("the text '", std::get<std::string>(value), "'")
                             : is<Integer>(value)    ? concat(std::get<Integer>(value))
                             : is<double>(value)     ? concat("the float ", std::get<double>(value))
                             : is<SharedList>(value) ? "a list"
                                                     : "an unknown number";
    throw ExpressionError(concat("it has ", what, " where it needs ", needed));
}

std::optional<Integer> integerPower(Integer base, Integer exponent) {
    Integer result = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 == 1 && qMulOverflow(result, base, &result)) ||
            (exponent > 1 && qMulOverflow(base, base, &base))) {
            return std::nullopt;
        }
    }
    return result;
}

/// Nothing if the result is no 64-bit integer.
std::optional<Integer> exactly(Operation operation, Integer left, Integer right) {
    Integer result = 0;
    const auto unless = [&](bool overflowed) { return overflowed ? std::nullopt : std::optional(result); };
    const auto signsDiffer = [&] { return left % right != 0 && (left < 0) != (right < 0); };
    switch (operation) {
    case Operation::Add:
        return unless(qAddOverflow(left, right, &result));
    case Operation::Subtract:
        return unless(qSubOverflow(left, right, &result));
    case Operation::Multiply:
        return unless(qMulOverflow(left, right, &result));
    case Operation::FloorDivide:
        return right == -1 ? unless(qMulOverflow(left, right, &result)) : left / right - (signsDiffer() ? 1 : 0);
    case Operation::Modulo:
        return right == -1 ? 0 : left % right + (signsDiffer() ? right : 0);
    case Operation::Power:
        return right < 0 ? std::nullopt : integerPower(left, right);
    default:
        return std::nullopt;
    }
}

double roughly(Operation operation, double left, double right) {
    const auto remainder = [&] {
        const double rest = std::fmod(left, right);
        return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
    };
    switch (operation) {
    case Operation::Add:
        return left + right;
    case Operation::Subtract:
        return left - right;
    case Operation::Multiply:
        return left * right;
    case Operation::Divide:
        return left / right;
    case Operation::FloorDivide:
        return std::round((left - remainder()) / right);
    case Operation::Modulo:
        return remainder();
    default:
        return std::pow(left, right);
    }
}

Value bitwise(Operation operation, Integer left, Integer right) {
    if (operation == Operation::And || operation == Operation::Or || operation == Operation::Xor) {
        return operation == Operation::And ? left & right : operation == Operation::Or ? left | right : left ^ right;
    }
    if (right < 0) {
        throw ExpressionError("it shifts by a negative count");
    }
    if (operation == Operation::Right) {
        return left >> std::min<Integer>(right, 63);
    }
    return calculate(Operation::Multiply, left, calculate(Operation::Power, Integer{2}, right));
}

Value joined(const Value& left, const Value& right) {
    if (is<std::string>(left)) {
        if (!is<std::string>(right)) {
            refuse(right, "a text");
        }
        return std::get<std::string>(left) + std::get<std::string>(right);
    }
    List both = listOf(left);
    both.insert(both.end(), listOf(right).begin(), listOf(right).end());
    return listValue(std::move(both));
}

/// To Python, '2' is not 2. To the compiler it is, so a constraint that compares them would not do what it says.
void requireNoQuotedNumber(const Value& text, const Value& number) {
    static const QRegularExpression literal(
        R"(^\s*[-+]?(0[xX][\da-fA-F]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)[uUlLfF]*\s*$)");
    if (is<std::string>(text) && isNumber(number) &&
        literal.match(QString::fromStdString(std::get<std::string>(text))).hasMatch()) {
        throw ExpressionError(concat("it compares the text '", std::get<std::string>(text), "' with the number ",
                                     realOf(number),
                                     ", which it never equals; write both without quotes, or both in quotes"));
    }
}

} // namespace

std::partial_ordering orderOf(const Value& left, const Value& right) {
    if (const Symbol* symbol = symbolAmong(left, right)) {
        return symbol->isLess(left, right)    ? std::partial_ordering::less
               : symbol->isEqual(left, right) ? std::partial_ordering::equivalent
                                              : std::partial_ordering::greater;
    }
    if (is<Integer>(left) && is<Integer>(right)) {
        return std::get<Integer>(left) <=> std::get<Integer>(right);
    }
    if (is<std::string>(left) && is<std::string>(right)) {
        return std::get<std::string>(left).compare(std::get<std::string>(right)) <=> 0;
    }
    return realOf(left) <=> realOf(right);
}

bool areEqual(const Value& left, const Value& right) {
    if (const Symbol* symbol = symbolAmong(left, right)) {
        return symbol->isEqual(left, right);
    }
    if (is<SharedList>(left) && is<SharedList>(right)) {
        return std::ranges::equal(listOf(left), listOf(right), areEqual);
    }
    requireNoQuotedNumber(left, right);
    requireNoQuotedNumber(right, left);
    return (left.index() == right.index() || (isNumber(left) && isNumber(right))) && std::is_eq(orderOf(left, right));
}

bool isIn(const Value& part, const Value& whole) {
    if (is<std::string>(whole) && is<std::string>(part)) {
        return std::get<std::string>(whole).find(std::get<std::string>(part)) != std::string::npos;
    }
    return std::ranges::any_of(listOf(whole), [&](const Value& item) { return areEqual(item, part); });
}

Value truthValue(bool truth) {
    return Integer{truth ? 1 : 0};
}

Value listValue(List values) {
    requireShort(static_cast<double>(values.size()));
    return std::make_shared<const List>(std::move(values));
}

void requireShort(double length) {
    constexpr int longest = 100000;
    if (length > longest) {
        throw ExpressionError(concat("it goes through more than ", longest, " values"));
    }
}

bool isTrue(const Value& value) {
    if (is<SharedSymbol>(value)) {
        return !areEqual(value, Integer{0});
    }
    if (isNumber(value)) {
        return realOf(value) != 0;
    }
    return is<std::string>(value) ? !std::get<std::string>(value).empty() : !listOf(value).empty();
}

const List& listOf(const Value& value) {
    if (!is<SharedList>(value)) {
        refuse(value, "a list");
    }
    return *std::get<SharedList>(value);
}

double realOf(const Value& value) {
    if (!isNumber(value)) {
        refuse(value, "a number");
    }
    return is<double>(value) ? std::get<double>(value) : static_cast<double>(std::get<Integer>(value));
}

std::int64_t integerOf(const Value& value) {
    if (!is<Integer>(value)) {
        refuse(value, "an integer");
    }
    return std::get<Integer>(value);
}

Value calculate(Operation operation, const Value& left, const Value& right) {
    if (const Symbol* symbol = symbolAmong(left, right)) {
        return symbol->calculate(operation, left, right);
    }
    if (operation >= Operation::Left) {
        return bitwise(operation, integerOf(left), integerOf(right));
    }
    if (operation == Operation::Add && !isNumber(left)) {
        return joined(left, right);
    }
    const double one = realOf(left);
    const double other = realOf(right);
    const bool divides = operation >= Operation::Divide && operation <= Operation::Modulo;
    if ((divides && other == 0) || (operation == Operation::Power && one == 0 && other < 0)) {
        throw DivisionByZero();
    }
    if (is<Integer>(left) && is<Integer>(right)) {
        if (const std::optional<Integer> exact = exactly(operation, integerOf(left), integerOf(right))) {
            return *exact;
        }
    }
    return roughly(operation, one, other);
}

Value itemOf(const Value& list, const Value& index) {
    const List& items = listOf(list);
    const Integer place = integerOf(index) + (integerOf(index) < 0 ? std::ssize(items) : 0);
    if (place < 0 || place >= std::ssize(items)) {
        throw ExpressionError(concat("it takes item ", integerOf(index), " of a list of ", items.size()));
    }
    return items[place];
}

} // namespace tw::python
