#pragma once

#include "engine/compiler/graph/view.h"

#include <functional>
#include <memory>
#include <vector>

// What is computed for each element. A chain of elementwise operators becomes one formula, and so one pass over memory.
namespace tw::network {

using namespace graph;

/// Integers wrap around. The interpreter and the code generator each have all of these, and nothing else.
enum class Operation {
    Constant,
    /// The element of a view. Views of one formula broadcast against each other.
    Read,
    /// What a LoopNest's reduction came to.
    Total,
    /// A float loses its fraction, and saturates at 64 bits. Whatever is not zero is true.
    Convert,
    /// Of a whole float that an int32 holds: that int32, in one instruction.
    AsInteger,
    /// a ? b : c
    Select,
    Less,
    Equal,
    Add,
    Subtract,
    Multiply,
    /// Integers round towards zero, and give 0 for a divisor of 0.
    Divide,
    Remainder,
    /// a * b + c
    MultiplyAdd,
    /// Each is NaN if either operand is.
    Maximum,
    Minimum,
    Absolute,
    Power,
    // Of integers and truth values, bit by bit.
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    // Of floats. Integers become float64 first.
    /// To the nearest whole number, ties to even.
    Round,
    SquareRoot,
    Exponential,
    Logarithm,
    ErrorFunction,
    HyperbolicTangent,
    Sine,
    Cosine,
    ArcTangent,
};

struct Term;

/// An immutable expression. A part that is used twice is computed once.
class Formula {
public:
    /// It takes the type of what it is combined with, or else float32.
    Formula(double constant);
    Formula(View view);
    /// Operands of different types are converted to the widest.
    Formula(Operation operation, std::vector<Formula> operands);
    explicit Formula(Term term);

    const Term* term() const { return term_.get(); }
    ElementType type() const;

    /// The view, if the formula is no more than a read from memory.
    const View* view() const;

    /// Each distinct term, after its operands. The formula's own is the last.
    std::vector<const Term*> terms() const;
    std::vector<const View*> reads() const;

    Formula withViews(const std::function<View(const View&)>& change) const;

private:
    std::shared_ptr<const Term> term_;
};

struct Term {
    Operation operation = Operation::Constant;
    ElementType type = ElementType::F32;
    std::vector<Formula> operands;
    /// A constant's value: the one for a float, and the other for an integer, whose bits it is.
    double real = 0;
    std::int64_t bits = 0;
    View view;
    /// Of a constant that has no type of its own.
    bool adapts = false;
};

bool isSigned(ElementType type);

/// A tensor's first element.
Formula constantOf(const Tensor& tensor);
/// As an int64.
Formula whole(const Size& size);
/// The least or the greatest value of a type, which for a float is infinite.
Formula extremeOf(ElementType type, bool greatest);
Formula total(ElementType type = ElementType::F32);
Formula convert(const Formula& x, ElementType type);

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator-(const Formula& x);
Formula operator&(const Formula& a, const Formula& b);
Formula operator|(const Formula& a, const Formula& b);
Formula operator!(const Formula& truth);
Formula multiplyAdd(const Formula& a, const Formula& b, const Formula& c);

Formula less(const Formula& a, const Formula& b);
Formula equal(const Formula& a, const Formula& b);
Formula select(const Formula& condition, const Formula& yes, const Formula& no);
Formula ifLess(const Formula& a, const Formula& b, const Formula& yes, const Formula& no);

/// A NaN in either operand is passed on.
Formula atLeast(const Formula& x, const Formula& bound);
Formula atMost(const Formula& x, const Formula& bound);

Formula absolute(const Formula& x);
Formula rounded(const Formula& x);
Formula squareRoot(const Formula& x);
Formula exponential(const Formula& x);
Formula logarithm(const Formula& x);
Formula power(const Formula& x, const Formula& exponent);

} // namespace tw::network
