#pragma once

#include "engine/codegen/vectors.h"

#include <functional>

// The transforms of Winograd's F(2x2,3x3) and F(4x4,3x3), with interpolation points 0, ±1 and ±2.
// Each lane is a channel of its own.
namespace tw {

enum class Transform { Weights, Input, Output };

/// Applies the transform to the columns and then to the rows of a square. `edge` is 2 or 4.
/// Values are asked for and handed over as late and as early as possible, since they do not all fit in registers.
void transformSquare(const Vectors& vectors, Transform transform, std::int64_t edge,
                     const std::function<Value(std::int64_t y, std::int64_t x)>& read,
                     const std::function<void(std::int64_t y, std::int64_t x, Value)>& write);

} // namespace tw
