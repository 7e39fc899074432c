#pragma once

#include "engine/runner/reference.h"

namespace tw {

/// The operator's sums of products, before its epilogue, laid out as outputOf(op). It uses all cores.
std::vector<double> referenceSums(const Operator& op, const Operands& operands);

} // namespace tw
