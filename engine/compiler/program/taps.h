#pragma once

#include "engine/compiler/program/lowering.h"

#include <vector>

// Steps that make each output from a few positions of a source, which strides alone may not be able to give.
namespace tw::network {

/// A table of so many entries costs less than the steps that would take its place.
constexpr std::int64_t smallTable = 4096;

/// Which positions along one axis of a source each output position is made from, and with what weights.
struct Taps {
    std::size_t axis = 0;
    /// For each output.
    std::int64_t count = 1;
    /// By output and then by tap. Without weights, all are 1.
    Integers positions;
    std::vector<float> weights;
    /// After how many outputs the taps may be the same again, further along the source. Only that much is then stored.
    std::int64_t period = 1;

    std::int64_t outputs() const { return std::ssize(positions) / count; }
};

/// Adds the steps that reduce the source's elements under each of the target's. Axes without taps map one to one.
void storeOverTaps(Lowering& lowering, const View& target, const View& source, const std::vector<Taps>& taps,
                   Reduction reduction = Reduction::Sum);

/// Throws Unsupported for more taps than a table should hold.
void requireFewTaps(std::int64_t outputs, double tapsOfEach);

} // namespace tw::network
