#pragma once

#include "engine/compiler/graph/size.h"
#include "engine/trial/tensor.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tw::graph {

/// The type that has this number in ONNX.
ElementType typeNumbered(std::int64_t number);
/// For a type that is computed with.
std::int64_t numberOf(ElementType type);

using Integers = std::vector<std::int64_t>;
using Shape = std::vector<Size>;

inline Shape shapeOf(const Integers& sizes) {
    return {sizes.begin(), sizes.end()};
}

bool isFixed(const Shape& shape);
/// Throws NotFixed.
Integers fixedSizes(const Shape& shape);
Integers largestSizes(std::span<const Size> shape);

/// No tensor of a graph is larger, which keeps arithmetic on sizes far from overflow.
constexpr std::int64_t maxElements = std::int64_t{1} << 40;
constexpr std::size_t maxRank = 32;

/// The product of sizes that are not negative; maxElements + 1 if it is larger than maxElements.
std::int64_t elementsOf(std::span<const std::int64_t> shape);
Size elementsOf(std::span<const Size> shape);

/// Whether no size is negative and the limits above hold, also without the sizes that are zero.
bool isSane(const Integers& shape);

/// Such as "1x3x224x224", "batch x 384", or "scalar".
std::string textOf(const Shape& shape);
std::string textOf(const Integers& shape);

/// Some of a shape's sizes, and others after them.
Shape joined(std::span<const Size> first, const Shape& then);

} // namespace tw::graph
