#pragma once

#include "engine/trial/kernel_call.h"

#include <array>
#include <vector>

// A sum that comes out near zero carries the rounding of its larger terms, while a value that is small by nature must
// be as exact as any other. These tell the two apart, without regard to how large unrelated values are.
namespace tw {

/// What a buffer's floats alone say. Sums fall evenly around zero, so a few small values are chance; more, or smaller
/// ones, have a scale of their own.
class TypicalSizes {
public:
    TypicalSizes(ElementType type, std::string_view values);

    /// The size of the values among which this one is plausible; at most the buffer's median.
    double around(double value) const;
    /// Of the finite values.
    double largest() const { return largest_; }

private:
    std::vector<double> byOctave_;
    double largest_ = 0;
};

/// What the reference says: a value's terms are as large as its movement, when inputs move by this share, over it.
inline constexpr double nudgeShare = 1.0 / 128;

/// Each value moved at random, and the opposite way if `direction` is -1. Whole numbers stay whole, and none leaves the
/// buffer's range, so masks and constants stay as they are.
std::string nudged(const Argument& argument, std::string values, int seed, int direction);

/// Raises each of `sizes` to what the results of two opposite nudges show. All are floats of the argument's type.
void raiseTermSizes(const Argument& argument, std::string_view unmoved, std::array<std::string_view, 2> moved,
                    std::string& sizes);

} // namespace tw
