#pragma once

#include "engine/trial/operator.h"

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

// The right answer, in double precision, sharing no code with the kernels.
namespace tw {

/// In the order of inputsOf and constantsOf. Each value is one that its tensor's type can hold.
struct Operands {
    std::vector<std::vector<float>> inputs;
    std::vector<std::vector<float>> constants;

    /// The input or the constant of that name. It is empty if the operator has none.
    std::span<const float> named(const Operator& op, std::string_view name) const;
};

/// Signed random values, always the same for one operator and seed, scaled so that no part of the epilogue hides an
/// error. With integer sums, scales are powers of two, so that float32 holds each step of the epilogue exactly.
Operands randomOperands(const Operator& op, int seed = 0);

/// Laid out as outputOf(op), and rounded to float only at the end.
std::vector<float> referenceOutput(const Operator& op, const Operands& operands);

/// The largest error allowed: 1e-4 of the largest expected value.
double toleranceFor(std::span<const float> expected);

/// The typical size that randomOperands gives a sum of products.
double sumScaleOf(const Operator& op);

/// What a correct kernel makes of randomOperands(op, seed). Integer sums have no tolerance, but for a smooth
/// activation.
struct Expectation {
    int seed = 0;
    double tolerance = 0;
    std::vector<float> output;
    /// The output when every input is negated. It shows the sums that an activation flattens, if there is one.
    std::vector<float> mirroredOutput;
};

Expectation expectationFor(const Operator& op);

struct OutputErrors {
    /// Infinite if a value is not a number.
    double largestError = 0;
    std::size_t badCount = 0;
    std::optional<std::size_t> firstBad;
};

/// The values in an Expectation that have no tolerance: a clip's bounds.
std::vector<float> exactValuesOf(const Operator& op);

OutputErrors checkOutput(std::span<const float> expected, std::span<const float> found, double tolerance,
                         std::span<const float> exactValues = {});

} // namespace tw
