#include "engine/compiler/program/formula.h"

#include "engine/base/text.h"

#include <cmath>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <map>
#include <numbers>
#include <set>

namespace tw::network {
namespace {

void collect(const Term* term, std::set<const Term*>& seen, std::vector<const Term*>& terms) {
    if (seen.insert(term).second) {
        for (const Formula& operand : term->operands) {
            collect(operand.term(), seen, terms);
        }
        terms.push_back(term);
    }
}

bool isConstant(const Formula& formula, float value) {
    return formula.term()->operation == Operation::Constant && formula.term()->constant == value;
}

/// The coefficients start with the constant one.
Formula polynomial(const Formula& x, std::initializer_list<float> coefficients) {
    Formula sum = *std::rbegin(coefficients);
    for (auto next = std::rbegin(coefficients) + 1; next != std::rend(coefficients); ++next) {
        sum = multiplyAdd(sum, x, *next);
    }
    return sum;
}

/// An odd function, from its series near zero, where the other form would cancel.
Formula oddFunction(const Formula& x, std::initializer_list<float> series, const Formula& ofAbsolute) {
    return ifLess(absolute(x), 0.3F, x * polynomial(x * x, series), ifLess(x, 0, -ofAbsolute, ofAbsolute));
}

/// A fractional power of minus infinity is that of infinity, though any other negative number has none.
Formula withoutNegativeInfinity(const Formula& x) {
    return ifLess(x, std::numeric_limits<float>::lowest(), std::numeric_limits<float>::infinity(), x);
}

/// For a small multiple of a quarter, which covers squares, roots and LRN's usual exponent.
Formula powerOfQuarters(const Formula& x, int quarters) {
    const Formula base = quarters % 4 == 0 ? x : withoutNegativeInfinity(x);
    const Formula root = squareRoot(base);
    Formula product = (quarters % 4 >= 2 ? root : Formula(1)) * (quarters % 2 == 1 ? squareRoot(root) : Formula(1));
    for (int whole = 0; whole < quarters / 4; ++whole) {
        product = product * base;
    }
    return product;
}

} // namespace

Formula::Formula(float constant) : term_(std::make_shared<Term>(Term{Operation::Constant, {}, constant})) {}

Formula::Formula(View view) : term_(std::make_shared<Term>(Term{Operation::Read, {}, 0, std::move(view)})) {}

Formula::Formula(Operation operation, std::vector<Formula> operands)
    : term_(std::make_shared<Term>(Term{operation, std::move(operands)})) {}

const View* Formula::view() const {
    return term_->operation == Operation::Read ? &term_->view : nullptr;
}

std::vector<const Term*> Formula::terms() const {
    std::set<const Term*> seen;
    std::vector<const Term*> terms;
    collect(term(), seen, terms);
    return terms;
}

std::vector<const View*> Formula::reads() const {
    std::vector<const View*> views;
    for (const Term* term : terms()) {
        if (term->operation == Operation::Read) {
            views.push_back(&term->view);
        }
    }
    return views;
}

Formula Formula::withViews(const std::function<View(const View&)>& change) const {
    std::map<const Term*, Formula> copies;
    for (const Term* term : terms()) {
        std::vector operands = transformed(term->operands, [&](const auto& each) { return copies.at(each.term()); });
        copies.emplace(term, term->operation == Operation::Read       ? Formula(change(term->view))
                             : term->operation == Operation::Constant ? Formula(term->constant)
                                                                      : Formula(term->operation, std::move(operands)));
    }
    return copies.at(term());
}

Formula operator+(const Formula& a, const Formula& b) {
    return {Operation::Add, {a, b}};
}

Formula operator-(const Formula& a, const Formula& b) {
    return {Operation::Subtract, {a, b}};
}

Formula operator*(const Formula& a, const Formula& b) {
    return isConstant(a, 1) ? b : isConstant(b, 1) ? a : Formula(Operation::Multiply, {a, b});
}

Formula operator/(const Formula& a, const Formula& b) {
    return {Operation::Divide, {a, b}};
}

Formula operator-(const Formula& x) {
    return x * -1;
}

Formula multiplyAdd(const Formula& a, const Formula& b, const Formula& c) {
    return {Operation::MultiplyAdd, {a, b, c}};
}

Formula ifLess(const Formula& a, const Formula& b, const Formula& yes, const Formula& no) {
    return {Operation::IfLess, {a, b, yes, no}};
}

Formula total() {
    return {Operation::Total, {}};
}

Formula atLeast(const Formula& x, const Formula& bound) {
    return {Operation::Maximum, {x, bound}};
}

Formula atMost(const Formula& x, const Formula& bound) {
    return {Operation::Minimum, {x, bound}};
}

Formula absolute(const Formula& x) {
    return {Operation::Absolute, {x}};
}

Formula squareRoot(const Formula& x) {
    return {Operation::SquareRoot, {x}};
}

Formula exponential(const Formula& x) {
    return {Operation::Exponential, {x}};
}

Formula logarithm(const Formula& x) {
    return {Operation::Logarithm, {x}};
}

// From 2^23 on a float has no fraction, so adding that much rounds. SSE2 has no instruction for it.
Formula rounded(const Formula& x) {
    constexpr float whole = 0x1p23F;
    const Formula shift = ifLess(x, 0, -whole, whole);
    return ifLess(absolute(x), whole, x + shift - shift, x);
}

Formula power(const Formula& x, const Formula& exponent) {
    if (const float quarters = 4 * exponent.term()->constant; exponent.term()->operation == Operation::Constant &&
                                                              std::abs(quarters) <= 32 &&
                                                              quarters == std::round(quarters)) {
        const Formula product = powerOfQuarters(x, static_cast<int>(std::abs(quarters)));
        return quarters < 0 ? 1 / product : product;
    }
    const auto ifFraction = [](const Formula& value, const Formula& yes, const Formula& no) {
        return ifLess(0, absolute(value - rounded(value)), yes, no);
    };
    const auto oneIfZero = [](const Formula& factor, const Formula& otherwise) {
        return ifLess(absolute(factor), std::numeric_limits<float>::min(), 1, otherwise);
    };
    // Where either factor is zero the power is 1, even if the other is infinite or NaN.
    const Formula ofBase = logarithm(absolute(x));
    const Formula size = oneIfZero(exponent, oneIfZero(ofBase, exponential(exponent * ofBase)));
    const Formula toFraction = ifLess(withoutNegativeInfinity(x), 0, std::numeric_limits<float>::quiet_NaN(), size);
    const Formula ofNegative = ifFraction(exponent, toFraction, ifFraction(exponent * 0.5F, -size, size));
    // This bound is infinite or NaN, so it only passes on an exponent's NaN, which a base of -1 must not hide.
    return ifLess(x, 0, atMost(ofNegative, atLeast(exponent, std::numeric_limits<float>::infinity())), size);
}

Formula sigmoid(const Formula& x) {
    return 1 / (1 + exponential(-x));
}

Formula softplus(const Formula& x) {
    const Formula small = exponential(-absolute(x));
    // Adding 1 would round most of a very small value away.
    return atLeast(x, 0) + ifLess(small, 0.01F, small * polynomial(small, {1, -0.5F, 1.0F / 3}), logarithm(1 + small));
}

Formula hyperbolicTangent(const Formula& x) {
    return oddFunction(x, {1, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835},
                       1 - 2 / (exponential(2 * absolute(x)) + 1));
}

// Away from zero, Abramowitz and Stegun's formula 7.1.26, whose error is under 1.5e-7.
Formula errorFunction(const Formula& x) {
    constexpr float slope = 2 * std::numbers::inv_sqrtpi_v<float>;
    const Formula t = 1 / multiplyAdd(absolute(x), 0.3275911F, 1);
    const Formula tail = t * polynomial(t, {0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F});
    return oddFunction(x, {slope, -slope / 3, slope / 10, -slope / 42, slope / 216}, 1 - tail * exponential(-(x * x)));
}

} // namespace tw::network
