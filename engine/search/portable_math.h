#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

// Maths libraries differ in the last bit of exp and log, which is enough to send a seeded search another way.
// These use only exactly rounded operations, and are good to about nine digits.
namespace tw {

inline double portableExp(double x) {
    x = std::clamp(x, -700.0, 700.0);
    const double twos = std::floor(x / std::numbers::ln2 + 0.5);
    const double rest = x - twos * std::numbers::ln2;
    double sum = 0;
    for (const double factor : {1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1., 1.}) {
        sum = sum * rest + factor;
    }
    return std::ldexp(sum, static_cast<int>(twos));
}

/// For a positive, finite x.
inline double portableLog(double x) {
    int twos = 0;
    double rest = std::frexp(x, &twos);
    if (rest < 1 / std::numbers::sqrt2) {
        rest *= 2;
        --twos;
    }
    const double ratio = (rest - 1) / (rest + 1);
    double sum = 0;
    for (const double factor : {1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1.}) {
        sum = sum * ratio * ratio + factor;
    }
    return 2 * ratio * sum + twos * std::numbers::ln2;
}

} // namespace tw
