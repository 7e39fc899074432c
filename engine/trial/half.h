// IEEE 754's 16-bit floats, and bfloat16.
#pragma once

#include <algorithm>
#include <bit>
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

/// Rounded to the nearest even. Every NaN has all its bits set, as poison does.
inline std::uint16_t toHalf(float value) {
    const float magnitude = std::abs(value);
    int bits = std::isnan(value) ? 0xffff : 0x7c00;
    if (magnitude < 65520) {
        const int exponent = std::ilogb(std::max(magnitude, 0x1p-14F));
        // A fraction that rounds up to 2048 carries into the exponent.
        bits = (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    }
    return static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

inline std::uint16_t toBrainFloat(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return static_cast<std::uint16_t>(std::isnan(value) ? 0xffff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

} // namespace tw
