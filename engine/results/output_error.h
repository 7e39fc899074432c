#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tw {

/// The largest difference between two outputs, each as a fraction of its element's scale. It is infinite if one has a
/// NaN or an infinity that the other lacks.
///
/// A sum that comes out near zero has the rounding error of its neighbours, so the scale is the largest expected value.
/// But values of another order, such as a mask's or those of a row in other units, set no scale for the rest.
double errorBetween(std::span<const float> found, std::span<const float> expected,
                    const std::vector<std::int64_t>& shape);

} // namespace tw
