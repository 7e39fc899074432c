#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

// The values of Kernel Tuner's and T1's expressions, and their operations, with Python's meaning.
// True and False are 1 and 0. An integer that outgrows 64 bits goes on as a float.
namespace tw::python {

struct Value;
using List = std::vector<Value>;

class Symbol;

struct Value
    : std::variant<std::int64_t, double, std::string, std::shared_ptr<const List>, std::shared_ptr<const Symbol>> {
    using variant::variant;
};

/// An expression that cannot be read or has no value. The message has no full stop.
class ExpressionError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

class DivisionByZero : public ExpressionError {
public:
    DivisionByZero() : ExpressionError("it divides by zero") {}
};

enum class Operation { Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Power, Left, Right, And, Or, Xor };

/// A number that is not known yet. Operations on it are left to it; where one needs its value, that is an error.
class Symbol {
public:
    virtual ~Symbol() = default;
    /// It is one of the operands.
    virtual Value calculate(Operation operation, const Value& left, const Value& right) const = 0;
    virtual bool isLess(const Value& left, const Value& right) const = 0;
    virtual bool isEqual(const Value& left, const Value& right) const = 0;
};

Value truthValue(bool truth);
Value listValue(List values);
bool isTrue(const Value& value);

/// These throw ExpressionError for a value of the wrong kind.
const List& listOf(const Value& value);
std::int64_t integerOf(const Value& value);
double realOf(const Value& value);
Value calculate(Operation operation, const Value& left, const Value& right);
std::partial_ordering orderOf(const Value& left, const Value& right);
bool areEqual(const Value& left, const Value& right);
bool isIn(const Value& part, const Value& whole);
Value itemOf(const Value& list, const Value& index);

/// Throws ExpressionError if no list may be so long.
void requireShort(double length);

} // namespace tw::python
