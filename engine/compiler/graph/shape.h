#pragma once

#include "engine/trial/tensor.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tw::graph {

/// The type that has this number in ONNX.
ElementType typeNumbered(std::int64_t number);

using Integers = std::vector<std::int64_t>;
using Shape = Integers;

/// No tensor of a graph is larger, which keeps arithmetic on sizes far from overflow.
constexpr std::int64_t maxElements = std::int64_t{1} << 40;
constexpr std::size_t maxRank = 32;

/// The product of sizes that are not negative; maxElements + 1 if it is larger than maxElements.
std::int64_t elementsOf(std::span<const std::int64_t> shape);

/// Whether no size is negative and the limits above hold, also without the sizes that are zero.
bool isSane(const Shape& shape);

/// Such as "1x3x224x224", or "scalar".
std::string textOf(const Shape& shape);

/// The shape that both stretch to by NumPy's rules, if there is one.
std::optional<Shape> broadcast(const Shape& left, const Shape& right);

} // namespace tw::graph
