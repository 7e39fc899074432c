#pragma once

#include "engine/compiler/program/formula.h"

#include <optional>

namespace tw::network {

/// For an operation that no processor has, a formula of simpler ones on the same operands, accurate to float32.
std::optional<Formula> approximationOf(const Term& term);

/// False for a function of float64 that generated code has only for float32.
bool canBeGenerated(const Term& term);

} // namespace tw::network
