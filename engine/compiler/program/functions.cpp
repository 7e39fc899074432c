#include "engine/compiler/program/functions.h"

#include <cmath>
#include <iterator>
#include <numbers>

namespace tw::network {

Formula polynomial(const Formula& x, std::initializer_list<double> coefficients) {
    Formula sum = *std::rbegin(coefficients);
    for (auto next = std::rbegin(coefficients) + 1; next != std::rend(coefficients); ++next) {
        sum = multiplyAdd(sum, x, *next);
    }
    return sum;
}

Formula isNan(const Formula& x) {
    return !equal(x, x);
}

Formula roundedDown(const Formula& x) {
    const Formula nearest = rounded(x);
    return ifLess(x, nearest, nearest - 1, nearest);
}

Formula flooredRemainder(const Formula& x, const Formula& divisor) {
    const Formula rest(Operation::Remainder, {x, divisor});
    return select((less(rest, 0) & less(0, divisor)) | (less(0, rest) & less(divisor, 0)), rest + divisor, rest);
}

Formula signedLike(const Formula& x, const Formula& size) {
    return ifLess(x, 0, -size, size);
}

Formula hyperbolicTangent(const Formula& x) {
    return {Operation::HyperbolicTangent, {x}};
}

Formula exponentialLessOne(const Formula& x) {
    const Formula raised = exponential(x);
    return ifLess(absolute(x), 1, hyperbolicTangent(x * 0.5) * (raised + 1), raised - 1);
}

// The quotient undoes what adding 1 has rounded away.
Formula logarithmOfOnePlus(const Formula& x) {
    const Formula sum = x + 1;
    return select(equal(sum, 1), x, logarithm(sum) * ifLess(absolute(x), 0.5, x / (sum - 1), 1));
}

Formula sigmoid(const Formula& x) {
    return 1 / (1 + exponential(-x));
}

Formula silu(const Formula& x) {
    return x / (1 + exponential(-x));
}

Formula hardSigmoid(const Formula& x, double slope, double shift) {
    return atMost(atLeast(multiplyAdd(x, slope, shift), 0), 1);
}

Formula hardSwish(const Formula& x) {
    return x * hardSigmoid(x, 1.0 / 6, 0.5);
}

Formula softplus(const Formula& x) {
    return atLeast(x, 0) + logarithmOfOnePlus(exponential(-absolute(x)));
}

Formula gelu(const Formula& x, bool withTanh) {
    if (withTanh) {
        constexpr double scale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
        return x / (1 + exponential(x * multiplyAdd(x * x, -0.044715 * scale, -scale)));
    }
    // The logarithm of the normal distribution's tail, fitted so that the result is within 2e-8. It falls everywhere.
    const Formula tail = exponential(
        polynomial(absolute(x), {-std::numbers::ln2, -0.797885908, -0.318291994, -0.036413527, 0.00493996814,
                                 -0.000132880015, -0.000111799867, 2.33851708e-05, -1.61845521e-06}));
    return x * ifLess(x, 0, tail, 1 - tail);
}

Formula quantised(const Formula& x, const Formula& scale, const Formula& zero, ElementType type) {
    const auto real = [](const Formula& each) { return convert(each, ElementType::F32); };
    const Formula least = real(extremeOf(type, false));
    const Formula most = real(extremeOf(type, true));
    const Formula steps = rounded(real(x) / real(scale)) + real(zero);
    const Formula raised = ifLess(least, steps, steps, least);
    return convert(Formula(Operation::AsInteger, {ifLess(raised, most, raised, most)}), type);
}

} // namespace tw::network
