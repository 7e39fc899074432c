#pragma once

#include "engine/compiler/program/formula.h"

#include <initializer_list>

// Functions that are written with a formula's operations.
namespace tw::network {

/// The coefficients start with the constant one.
Formula polynomial(const Formula& x, std::initializer_list<double> coefficients);

Formula isNan(const Formula& x);
Formula roundedDown(const Formula& x);
/// The remainder that has the divisor's sign.
Formula flooredRemainder(const Formula& x, const Formula& divisor);
/// The size with the sign of `x`.
Formula signedLike(const Formula& x, const Formula& size);

Formula hyperbolicTangent(const Formula& x);
/// exp(x) - 1 and log(1 + x), accurate near zero too.
Formula exponentialLessOne(const Formula& x);
Formula logarithmOfOnePlus(const Formula& x);

Formula sigmoid(const Formula& x);
Formula silu(const Formula& x);
Formula hardSigmoid(const Formula& x, double slope, double shift);
Formula hardSwish(const Formula& x);
Formula softplus(const Formula& x);
Formula gelu(const Formula& x, bool withTanh);

/// saturate(roundToEven(x / scale) + zero), in an integer type of 8 or 16 bits. A NaN gives its least value.
Formula quantised(const Formula& x, const Formula& scale, const Formula& zero, ElementType type);

} // namespace tw::network
