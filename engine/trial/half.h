// IEEE 754's 16-bit floats, and bfloat16.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tw {

inline float fromHalf(std::uint32_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// The nearest float of 16 bits that has so many bits of fraction, ties to even. Every NaN has all its bits set, as
/// poison does.
template <int fractionBits>
std::uint16_t narrowedBits(double value) {
    if (std::isnan(value)) {
        return 0xffff;
    }
    constexpr int bias = (1 << (14 - fractionBits)) - 1;
    const int exponent = std::clamp(std::ilogb(value), 1 - bias, bias);
    // Its leading one adds to the exponent's bits, and so does a carry from rounding.
    const double digits = std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent));
    constexpr double infinity = (2 * bias + 1) << fractionBits;
    const double magnitude = std::min(((exponent + bias - 1) << fractionBits) + digits, infinity);
    return static_cast<std::uint16_t>(static_cast<unsigned>(magnitude) | (std::signbit(value) ? 0x8000U : 0U));
}

inline constexpr auto toHalf = narrowedBits<10>, toBrainFloat = narrowedBits<7>;

} // namespace tw
