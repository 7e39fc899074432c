#pragma once

#include "engine/compiler/families/plan.h"

namespace tw {

/// Winograd is for windows of 3x3.
inline constexpr std::int64_t winogradWindowTaps = 9;

/// Where things lie in the packed constants, in floats. The weights are [plane][panel][depth][width], with a plane for
/// each tap of the product, and then more for the guard.
struct WinogradLayout {
    explicit WinogradLayout(const Plan& plan);

    /// A patch of `span` input pixels a side gives `edge` outputs a side.
    std::int64_t edge, span;
    /// A pixel of zeros.
    std::int64_t zeros;
    /// For the guard: rows of a gain for each input channel, how many rows are in use, and the largest weight.
    std::int64_t gains, gainRows, largestWeight;

    /// The plane that holds that tap of the 3x3 window unchanged. The transform leaves the four corners as they are.
    /// The other five have planes of their own, since a zero would not survive the way back.
    std::int64_t planeOfWindowTap(std::int64_t tap) const;
};

/// Whether the guard looks apart at each output channel that ignores some input channels. So few inputs may be raw
/// bands, each in its own units. In a wider layer such zeros come from pruning, and would cost too much.
inline bool guardsBands(const Plan& plan) {
    constexpr std::int64_t mostBands = 16;
    return plan.product.depth <= mostBands;
}

} // namespace tw
