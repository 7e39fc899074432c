#include "engine/compiler/program/approximations.h"

#include "engine/compiler/program/functions.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace tw::network {
namespace {

/// An odd function, from its series near zero, where the other form would cancel.
Formula oddFunction(const Formula& x, std::initializer_list<double> series, const Formula& ofAbsolute) {
    return ifLess(absolute(x), 0.3, x * polynomial(x * x, series), signedLike(x, ofAbsolute));
}

// From this size on a float has no fraction, so adding it rounds. SSE2 has no instruction for that.
Formula nearestWhole(const Formula& x) {
    const Formula noFraction = convert(x.type() == ElementType::F64 ? 0x1p52 : 0x1p23, x.type());
    const Formula shift = signedLike(x, noFraction);
    return ifLess(absolute(x), noFraction, x + shift - shift, x);
}

/// A fractional power of minus infinity is that of infinity, though any other negative number has none.
Formula withoutNegativeInfinity(const Formula& x) {
    return select(equal(x, -HUGE_VAL), HUGE_VAL, x);
}

/// If the exponent is a small multiple of a quarter, which covers squares, roots and LRN's usual exponent.
std::optional<int> quartersIn(const Formula& exponent) {
    const double quarters = 4 * exponent.term()->real;
    const bool fits = exponent.term()->operation == Operation::Constant && std::abs(quarters) <= 32 &&
                      quarters == std::round(quarters);
    return fits ? std::optional(static_cast<int>(quarters)) : std::nullopt;
}

Formula powerOfQuarters(const Formula& x, int quarters) {
    const Formula base = quarters % 4 == 0 ? x : withoutNegativeInfinity(x);
    Formula product = quarters % 4 >= 2 ? squareRoot(base) : 1;
    product = quarters % 2 == 1 ? product * squareRoot(squareRoot(base)) : product;
    for (int times = 0; times < quarters / 4; ++times) {
        product = product * base;
    }
    return convert(product, x.type());
}

Formula integerPower(const Formula& x, const Formula& exponent) {
    Formula product = convert(1, x.type());
    Formula square = x;
    for (std::size_t bit = 0; bit < 8 * bytesOf(x.type()); ++bit) {
        const Formula shifted(Operation::ShiftRight, {exponent, static_cast<double>(bit)});
        product = select(shifted & 1, product * square, product);
        square = square * square;
    }
    return select(less(exponent, 0) & !equal(absolute(x), 1), 0, product);
}

Formula realPower(const Formula& x, const Formula& exponent) {
    const auto ifFraction = [](const Formula& value, const Formula& yes, const Formula& no) {
        return ifLess(0, absolute(value - rounded(value)), yes, no);
    };
    const auto oneIfZero = [](const Formula& factor, const Formula& otherwise) {
        return ifLess(absolute(factor), std::numeric_limits<float>::min(), 1, otherwise);
    };
    // Where either factor is zero the power is 1, even if the other is infinite or NaN.
    const Formula ofBase = logarithm(absolute(x));
    const Formula size = oneIfZero(exponent, oneIfZero(ofBase, exponential(exponent * ofBase)));
    const Formula toFraction = ifLess(withoutNegativeInfinity(x), 0, std::numeric_limits<double>::quiet_NaN(), size);
    const Formula ofNegative = ifFraction(exponent, toFraction, ifFraction(exponent * 0.5, -size, size));
    return ifLess(x, 0, select(isNan(exponent), exponent, ofNegative), size);
}

Formula anyPower(const Formula& x, const Formula& exponent) {
    const std::optional<int> quarters = quartersIn(exponent);
    if (quarters && (isFloat(x.type()) || *quarters >= 0)) {
        const Formula product = powerOfQuarters(x, std::abs(*quarters));
        return *quarters < 0 ? 1 / product : product;
    }
    return isFloat(x.type()) ? realPower(x, exponent) : integerPower(x, exponent);
}

/// Long division in float64, with digits of 28 bits, for which each product is exact.
Formula realRemainder(const Formula& x, const Formula& divisor) {
    const Formula unit = convert(absolute(divisor), ElementType::F64);
    Formula rest = convert(absolute(x), ElementType::F64);
    for (int digit = 9; digit >= 0; --digit) {
        const Formula place = unit * std::ldexp(1.0, 28 * digit);
        rest = ifLess(rest, place, rest, rest - roundedDown(rest / place) * place);
    }
    return signedLike(x, convert(rest, x.type()));
}

// Away from zero, Abramowitz and Stegun's formula 7.1.26, whose error is under 1.5e-7.
Formula errorFunction(const Formula& x) {
    constexpr double slope = 2 * std::numbers::inv_sqrtpi;
    const Formula t = 1 / multiplyAdd(absolute(x), 0.3275911, 1);
    const Formula tail = t * polynomial(t, {0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429});
    return oddFunction(x, {slope, -slope / 3, slope / 10, -slope / 42, slope / 216}, 1 - tail * exponential(-(x * x)));
}

/// sin(x + 2 pi * phase), for any float32. Whole turns are dropped from each exact product with a part of 1 / (2 pi).
Formula sine(const Formula& x, double phase) {
    constexpr std::array parts = {0x1.45f306cp-3,   0x1.c9c882ap-31, 0x1.4fe13a8p-61, 0x1.f47d4dp-88,
                                  0x1.bb81b6cp-115, 0x1.4acc9ep-145, 0x1.0e4107cp-172};
    const auto fraction = [](const Formula& turns) { return turns - rounded(turns); };
    const Formula wide = convert(x, ElementType::F64);
    Formula turns = phase;
    for (const double part : parts) {
        turns = turns + fraction(wide * part);
    }
    turns = fraction(turns);
    const Formula size = absolute(turns);
    const Formula angle = convert(signedLike(turns, atMost(size, 0.5 - size)) * (2 * std::numbers::pi), x.type());
    return angle * polynomial(angle * angle,
                              {1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800});
}

/// The series converges fast enough for half the angle of what is at most 1.
Formula arcTangent(const Formula& x) {
    const Formula size = absolute(x);
    const Formula small = ifLess(1, size, 1 / size, size);
    const Formula half = small / (1 + squareRoot(multiplyAdd(small, small, 1)));
    const Formula angle = half * polynomial(half * half, {2, -2.0 / 3, 2.0 / 5, -2.0 / 7, 2.0 / 9, -2.0 / 11, 2.0 / 13,
                                                          -2.0 / 15, 2.0 / 17});
    return signedLike(x, ifLess(1, size, std::numbers::pi / 2 - angle, angle));
}

} // namespace

std::optional<Formula> approximationOf(const Term& term) {
    const std::vector<Formula>& x = term.operands;
    switch (term.operation) {
    case Operation::Remainder:
        return isFloat(term.type) ? std::optional(realRemainder(x[0], x[1])) : std::nullopt;
    case Operation::Power:
        return anyPower(x[0], x[1]);
    case Operation::Round:
        return nearestWhole(x[0]);
    case Operation::ErrorFunction:
        return errorFunction(x[0]);
    case Operation::HyperbolicTangent:
        return oddFunction(x[0], {1, -1.0 / 3, 2.0 / 15, -17.0 / 315, 62.0 / 2835},
                           1 - 2 / (exponential(2 * absolute(x[0])) + 1));
    case Operation::Sine:
        return sine(x[0], 0);
    case Operation::Cosine:
        return sine(x[0], 0.25);
    case Operation::ArcTangent:
        return arcTangent(x[0]);
    default:
        return std::nullopt;
    }
}

bool canBeGenerated(const Term& term) {
    return term.type != ElementType::F64 ||
           (term.operation < Operation::Exponential && term.operation != Operation::Remainder &&
            (term.operation != Operation::Power || quartersIn(term.operands[1])));
}

} // namespace tw::network
