#pragma once

#include "engine/compiler/llvm/vectors.h"

#include <functional>

// The linear maps into and out of the products of Winograd's algorithm. Lanes are independent.
namespace tw {

enum class Transform { Weights, Input, Output };

/// F(2x2,3x3) or F(4x4,3x3) by `edge`, with the interpolation points 0, ±1 and ±2: on the columns, then on the rows.
/// Values are asked for and handed over as late and as early as possible, since they do not all fit in registers.
void transformSquare(const Vectors& vectors, Transform transform, std::int64_t edge,
                     const std::function<Value(std::int64_t y, std::int64_t x)>& read,
                     const std::function<void(std::int64_t y, std::int64_t x, Value)>& write);

} // namespace tw
