#pragma once

#include "engine/compiler/graph/view.h"

#include <functional>
#include <memory>
#include <vector>

// What is computed for each element. A chain of elementwise operators becomes one formula, and so one pass over memory.
namespace tw::network {

using namespace graph;

enum class Operation {
    Constant,
    /// The element of a view. Views of one formula broadcast against each other.
    Read,
    /// What a LoopNest's reduction came to.
    Total,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// a * b + c
    MultiplyAdd,
    /// a < b ? c : d
    IfLess,
    /// Each is NaN if either operand is.
    Maximum,
    Minimum,
    Absolute,
    SquareRoot,
    Exponential,
    Logarithm,
};

struct Term;

/// An immutable expression. A part that is used twice is computed once.
class Formula {
public:
    Formula(float constant);
    Formula(View view);
    Formula(Operation operation, std::vector<Formula> operands);

    const Term* term() const { return term_.get(); }

    /// The view, if the formula is no more than a read.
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
    std::vector<Formula> operands;
    float constant = 0;
    View view;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator-(const Formula& x);
Formula multiplyAdd(const Formula& a, const Formula& b, const Formula& c);
Formula ifLess(const Formula& a, const Formula& b, const Formula& yes, const Formula& no);
Formula total();

/// A NaN in either operand is passed on.
Formula atLeast(const Formula& x, const Formula& bound);
Formula atMost(const Formula& x, const Formula& bound);

Formula absolute(const Formula& x);
Formula squareRoot(const Formula& x);
Formula exponential(const Formula& x);
Formula logarithm(const Formula& x);
/// To the nearest integer, ties to even.
Formula rounded(const Formula& x);
Formula power(const Formula& x, const Formula& exponent);
Formula sigmoid(const Formula& x);
Formula softplus(const Formula& x);
Formula hyperbolicTangent(const Formula& x);
Formula errorFunction(const Formula& x);

} // namespace tw::network
