#pragma once

#include "engine/compiler/program/formula.h"

#include <span>
#include <string_view>

// A formula's operations on single elements, for the interpreter. Integers are exact. Floats are computed in float64,
// and rounded to their type only when they are converted or stored.
namespace tw::network {

struct Scalar {
    double real = 0;
    /// Of an integer or a truth value; a uint64 keeps its bits. A float has one only if it is an open size.
    Size whole;
};

/// Throws NotKnown for what cannot be done with an open size.
Scalar applied(Operation operation, ElementType operands, std::span<const Scalar> x);
Scalar converted(const Scalar& x, ElementType from, ElementType to);
Tensor converted(Tensor tensor, ElementType to);

Scalar loadScalar(std::string_view bytes, ElementType type, std::int64_t index);
void storeScalar(std::string& bytes, ElementType type, std::int64_t index, const Scalar& value);

} // namespace tw::network
