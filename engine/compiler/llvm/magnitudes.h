#pragma once

#include "engine/compiler/llvm/vectors.h"

#include <bit>

namespace tw {

/// The bits of a float without its sign. They are in the order of the numbers, with NaNs above infinity.
constexpr std::int64_t rankOf(float magnitude) {
    return std::bit_cast<std::int32_t>(magnitude);
}

/// What doubling a number adds to its rank.
inline constexpr std::int64_t rankOfDoubling = rankOf(2) - rankOf(1);

/// Finds the largest of absolute values by comparing their ranks as integers, which never loses a NaN.
class Magnitudes {
public:
    Magnitudes(Code& code, const Vectors& vectors) : code_(code), vectors_(vectors) {}

    Value of(Value vector) const;
    /// Lane by lane, of two vectors of magnitudes.
    Value larger(Value a, Value b) const;
    Int largestRank(Value magnitudes) const;

    /// Between a scalar float and its rank.
    Value floatOf(const Int& rank) const;
    Int rank(Value scalar) const;

private:
    Value ranks(Value magnitudes) const;

    Code& code_;
    const Vectors& vectors_;
};

} // namespace tw
