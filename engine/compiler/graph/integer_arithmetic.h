#pragma once

#include "engine/compiler/graph/tensor.h"

#include <string_view>

// ONNX's operators on integers, as Tensor holds them. Results are exact, and wrap around beyond 64 bits.
namespace tw::graph {

using IntegerUnary = std::int64_t (*)(std::int64_t);
/// Gives nothing for a division by zero.
using IntegerBinary = std::optional<std::int64_t> (*)(std::int64_t, std::int64_t);

/// Null for an operator whose result does not depend on an integer's last digits.
IntegerUnary integerUnaryFor(std::string_view op, ElementType type);

/// Likewise. "Mod" has the sign of the dividend, and "FlooredMod" that of the divisor.
IntegerBinary integerBinaryFor(std::string_view op, ElementType type);

} // namespace tw::graph
