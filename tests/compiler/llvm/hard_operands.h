#pragma once

#include "engine/runner/reference.h"
#include "engine/trial/tensor.h"

#include <cstdint>

namespace tw::test {

/// Operands, with what a kernel must make of them.
struct Exercise {
    Operands operands;
    /// What is unusual about them.
    std::string description;
    std::vector<double> expected;
    /// For each output, from only the values that it depends on. NaN where any result will do.
    std::vector<double> tolerances;

    /// The first output that is wrong, in words, or nothing.
    std::string faultIn(const Tensor& found) const;
};

/// The tuner's own operands, held to the tuner's tolerance as well.
Exercise plainExercise(const Operator& op);

/// Random operands with some of: unequal scales along any axis, zeros, NaNs, infinities and no-data values.
Exercise hardExercise(const Operator& op, std::uint64_t seed);

/// For an operator with integer sums, whose activation is not smooth. Its bytes and zeros are random, or at the ends of
/// their ranges, and its outputs come from plain integer arithmetic, with no tolerance.
Exercise integerExercise(const Operator& op, std::uint64_t seed);

} // namespace tw::test
