#pragma once

#include "engine/compiler/families/plan.h"

#include <algorithm>

namespace tw {

/// Winograd is for windows of 3x3.
inline constexpr std::int64_t winogradWindowTaps = 9;

/// A patch's outputs are as far apart as the taps are, so a dilated axis has that many patches interleaved.
inline std::int64_t patchesAlong(const ConvAxis& axis, std::int64_t edge) {
    const std::int64_t stretch = edge * axis.dilation;
    return axis.outputs() / stretch * axis.dilation + std::min(axis.outputs() % stretch, axis.dilation);
}

/// Where things lie in the packed constants, in floats. The weights are [plane][panel][depth][width], with a square of
/// transformed planes, and then more for the guard.
struct WinogradLayout {
    explicit WinogradLayout(const Plan& plan);

    /// A patch of `span` input pixels a side gives `edge` outputs a side.
    std::int64_t edge, stride, span;
    /// The square of planes has so many a side.
    std::int64_t side;
    /// A pixel of zeros.
    std::int64_t zeros;
    /// For the guard: rows of a gain for each input channel, how many rows are in use, and the largest weight.
    std::int64_t gains, gainRows, largestWeight;

    /// The plane that holds that tap of the 3x3 window unchanged. Without a stride the transform leaves only the four
    /// corners as they are, and the other five have planes of their own, since a zero would not survive the way back.
    std::int64_t planeOfWindowTap(std::int64_t tap) const;
};

/// Whether the guard looks apart at each output channel that ignores some input channels. So few inputs may be raw
/// bands, each in its own units. In a wider layer such zeros come from pruning, and would cost too much.
inline bool guardsBands(const Plan& plan) {
    constexpr std::int64_t mostBands = 16;
    return plan.product.depth <= mostBands;
}

} // namespace tw
