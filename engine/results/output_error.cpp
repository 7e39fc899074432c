#include "engine/results/output_error.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace tw {
namespace {

/// Sizes with nothing between them belong to different groups if they are this far apart.
constexpr float gapBetweenGroups = 64;
/// A slice with fewer elements can be small by chance.
constexpr std::size_t leastSlice = 8;
/// How far a slice's largest value may lie under the whole output's before it sets a scale of its own.
constexpr float spreadOfSlices = 8;

/// Sizes under 1 count as 1, or as the largest if that is less: a small probability is only accurate absolutely.
std::vector<float> sizesOf(std::span<const float> values) {
    std::vector<float> sizes(values.size());
    std::ranges::transform(values, sizes.begin(),
                           [](float value) { return std::isfinite(value) ? std::abs(value) : 0; });
    const float largest = std::ranges::max(sizes);
    const float least = largest > 0 ? std::min(largest, 1.0F) : 1;
    for (float& size : sizes) {
        size = std::max(size, least);
    }
    return sizes;
}

/// For each size, the largest of its group.
std::vector<float> scalesOfGroups(const std::vector<float>& sizes) {
    std::map<int, float> largestByExponent;
    for (const float size : sizes) {
        float& largest = largestByExponent[std::ilogb(size)];
        largest = std::max(largest, size);
    }
    float above = std::numeric_limits<float>::infinity();
    float scale = 0;
    for (auto entry = largestByExponent.rbegin(); entry != largestByExponent.rend(); ++entry) {
        scale = above / entry->second >= gapBetweenGroups ? entry->second : scale;
        above = std::ldexp(1.0F, entry->first);
        entry->second = scale;
    }
    std::vector<float> scales(sizes.size());
    std::ranges::transform(sizes, scales.begin(), [&](float size) { return largestByExponent.at(std::ilogb(size)); });
    return scales;
}

/// A slice is all elements with one index along an axis: a sample, a channel or a column.
void limitToSlices(std::vector<float>& scales, const std::vector<float>& sizes, std::size_t extent,
                   std::size_t stride) {
    std::vector<float> largest(extent);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        float& ofSlice = largest[index / stride % extent];
        ofSlice = std::max(ofSlice, sizes[index]);
    }
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        scales[index] = std::min(scales[index], spreadOfSlices * largest[index / stride % extent]);
    }
}

} // namespace

double errorBetween(std::span<const float> found, std::span<const float> expected,
                    const std::vector<std::int64_t>& shape) {
    if (expected.empty()) {
        return 0;
    }
    const std::vector<float> sizes = sizesOf(expected);
    std::vector<float> scales = scalesOfGroups(sizes);
    std::size_t stride = sizes.size();
    for (const std::int64_t axis : shape) {
        const auto extent = static_cast<std::size_t>(axis);
        stride /= extent;
        if (extent > 1 && sizes.size() / extent >= leastSlice) {
            limitToSlices(scales, sizes, extent, stride);
        }
    }
    double worst = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
        const double one = found[index];
        const double other = expected[index];
        if (std::isfinite(one) && std::isfinite(other)) {
            worst = std::max(worst, std::abs(one - other) / scales[index]);
        } else if (one != other && !(std::isnan(one) && std::isnan(other))) {
            return std::numeric_limits<double>::infinity();
        }
    }
    return worst;
}

} // namespace tw
