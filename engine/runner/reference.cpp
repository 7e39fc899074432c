#include "engine/runner/reference.h"

#include "engine/runner/sums.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tw {
namespace {

constexpr double relativeTolerance = 1e-4;

double activated(double value, const Epilogue& epilogue, double slope) {
    switch (epilogue.activation) {
    case Activation::Relu:
        return std::max(value, 0.0);
    case Activation::Clip:
        return std::clamp<double>(value, epilogue.clipMin, epilogue.clipMax);
    case Activation::PRelu:
        return value < 0 ? value * slope : value;
    case Activation::HardSwish:
        return value * std::clamp(value / 6 + 0.5, 0.0, 1.0);
    case Activation::Gelu:
        return value * std::erfc(-value / std::numbers::sqrt2) / 2;
    case Activation::GeluTanh:
        return value * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (value + 0.044715 * std::pow(value, 3)))) / 2;
    case Activation::Silu:
        return value / (1 + std::exp(-value));
    case Activation::None:
        break;
    }
    return value;
}

/// The sums of real products. Integers lose their zeros, are summed exactly, and are scaled afterwards.
std::vector<double> realSums(const Operator& op, const Operands& operands) {
    if (!op.format.hasIntegerWeights()) {
        return referenceSums(op, operands);
    }
    const std::span scales = operands.named(op, "scales");
    const std::span zeros = operands.named(op, "zeros");
    const std::span ranges = operands.named(op, "ranges");
    const auto terms = static_cast<std::size_t>(termsOf(op));
    const auto channels = static_cast<std::size_t>(outputOf(op).shape.back());
    const std::size_t block = op.format.block > 0 ? static_cast<std::size_t>(op.format.block) : terms;
    const auto rangeOf = [&](std::size_t row) { return ranges.subspan(op.format.rowRanges ? 2 * row : 0); };

    Operands real{{operands.inputs.front()}, {operands.constants.front()}};
    for (std::size_t i = 0; i < real.constants[0].size(); ++i) {
        const std::size_t at = i / terms * ((terms - 1) / block + 1) + i % terms / block;
        real.constants[0][i] =
            (real.constants[0][i] - (zeros.empty() ? 0 : zeros[at])) * (ranges.empty() ? scales[at] : 1);
    }
    for (std::size_t i = 0; !ranges.empty() && i < real.inputs[0].size(); ++i) {
        real.inputs[0][i] -= rangeOf(i / terms)[1];
    }
    std::vector<double> sums = referenceSums(op, real);
    for (std::size_t i = 0; !ranges.empty() && !scales.empty() && i < sums.size(); ++i) {
        sums[i] *= rangeOf(i / channels)[0] * scales[i % channels];
    }
    return sums;
}

void requantise(const Operator& op, std::span<const float> ofY, std::vector<float>& output) {
    const float least = op.format.y == ElementType::U8 ? 0 : -128;
    for (float& value : output) {
        value = std::clamp(std::nearbyint(value / ofY[0]) + ofY[1], least, least + 255);
    }
}

/// A sign of -1 gives the output for negated inputs.
std::vector<float> withEpilogue(const Operator& op, const Operands& operands, const std::vector<double>& sums,
                                double sign) {
    const Epilogue& epilogue = op.epilogue;
    const auto channels = static_cast<std::size_t>(outputOf(op).shape.back());
    const std::span slopes = operands.named(op, "slope");
    std::vector<float> output(sums.size());
    for (std::size_t row = 0; row < sums.size(); row += channels) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const std::size_t i = row + channel;
            const double bias = epilogue.bias ? operands.constants[1][channel] : 0;
            const double residual = epilogue.residual == Residual::None ? 0 : sign * operands.inputs[1][i];
            const bool before = epilogue.residual == Residual::BeforeActivation;
            const double value = activated(sign * sums[i] + bias + (before ? residual : 0), epilogue,
                                           slopes.empty() ? 0 : slopes[channel]);
            output[i] = static_cast<float>(before ? value : value + residual);
        }
    }
    if (op.format.requantises()) {
        requantise(op, operands.named(op, "ranges").last(2), output);
    }
    return output;
}

/// A sum that lies beyond a bound by more than the tolerance must give that very bound, however large other values are.
/// The rest are moved off it by the least step, which is how checkOutput tells them apart.
void markUncertainBounds(const Operator& op, const Operands& operands, const std::vector<double>& sums, double sign,
                         double tolerance, std::vector<float>& output) {
    Operator wider = op;
    wider.epilogue.clipMin -= static_cast<float>(tolerance);
    wider.epilogue.clipMax += static_cast<float>(tolerance);
    const std::vector<float> widened = withEpilogue(wider, operands, sums, sign);
    for (std::size_t i = 0; i < output.size(); ++i) {
        if (output[i] == op.epilogue.clipMin && widened[i] > wider.epilogue.clipMin) {
            output[i] = std::nextafter(output[i], HUGE_VALF);
        } else if (output[i] == op.epilogue.clipMax && widened[i] < wider.epilogue.clipMax) {
            output[i] = std::nextafter(output[i], -HUGE_VALF);
        }
    }
}

Expectation expectationWithSeed(const Operator& op, int seed) {
    const Operands operands = randomOperands(op, seed);
    const std::vector<double> sums = realSums(op, operands);
    Expectation expectation{seed, 0, withEpilogue(op, operands, sums, 1)};
    if (op.format.hasIntegerSums()) {
        if (!op.epilogue.isExact()) {
            expectation.tolerance = op.format.requantises() ? 1 : relativeTolerance * sumScaleOf(op) / 10;
        }
        return expectation;
    }
    if (op.epilogue.activation != Activation::None && op.epilogue.activation != Activation::PRelu) {
        expectation.mirroredOutput = withEpilogue(op, operands, sums, -1);
    }
    expectation.tolerance = std::max(toleranceFor(expectation.output), toleranceFor(expectation.mirroredOutput));
    // A clip's range far from zero makes the values large, but not their sums.
    expectation.tolerance =
        std::min(expectation.tolerance, 8 * relativeTolerance * sumScaleOf(op) + expectation.tolerance / 10);
    if (!exactValuesOf(op).empty()) {
        markUncertainBounds(op, operands, sums, 1, expectation.tolerance, expectation.output);
        markUncertainBounds(op, operands, sums, -1, expectation.tolerance, expectation.mirroredOutput);
    }
    return expectation;
}

} // namespace

std::vector<float> referenceOutput(const Operator& op, const Operands& operands) {
    return withEpilogue(op, operands, realSums(op, operands), 1);
}

double toleranceFor(std::span<const float> expected) {
    float largest = 0;
    for (const float value : expected) {
        largest = std::max(largest, std::abs(value));
    }
    return relativeTolerance * largest;
}

Expectation expectationFor(const Operator& op) {
    // A handful of sums may all come out near zero by chance, and rounding alone would then exceed the tolerance.
    constexpr std::size_t handful = 16;
    constexpr int lastSeed = 8;
    for (int seed = 0;; ++seed) {
        Expectation expectation = expectationWithSeed(op, seed);
        if (expectation.output.size() > handful || seed == lastSeed || op.format.hasIntegerSums() ||
            expectation.tolerance > relativeTolerance * sumScaleOf(op) / 3) {
            return expectation;
        }
    }
}

std::vector<float> exactValuesOf(const Operator& op) {
    const Epilogue& epilogue = op.epilogue;
    const bool endsInClip = epilogue.activation == Activation::Clip && epilogue.residual != Residual::AfterActivation;
    return endsInClip && !op.format.hasIntegerSums() ? std::vector{epilogue.clipMin, epilogue.clipMax}
                                                     : std::vector<float>();
}

OutputErrors checkOutput(std::span<const float> expected, std::span<const float> found, double tolerance,
                         std::span<const float> exactValues) {
    OutputErrors check;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double error = std::abs(static_cast<double>(found[i]) - expected[i]);
        const double allowed = error > 0 && std::ranges::count(exactValues, expected[i]) > 0 ? 0 : tolerance;
        if (error <= check.largestError && error <= allowed) {
            continue;
        }
        check.largestError = std::max(check.largestError, std::isnan(error) ? HUGE_VAL : error);
        if (!(error <= allowed)) {
            check.firstBad = check.firstBad.value_or(i);
            ++check.badCount;
        }
    }
    return check;
}

} // namespace tw
