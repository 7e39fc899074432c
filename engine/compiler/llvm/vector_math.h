#pragma once

#include "engine/compiler/llvm/vectors.h"
#include "engine/compiler/program/formula.h"

namespace tw {

/// The operation on its operands, in each lane.
Value emitOperation(Code& code, const Vectors& vectors, network::Operation operation, const Values& operands);

/// The formula's value in each lane. `read` is called once for each of its views. No library function is called.
Value emitFormula(Code& code, const Vectors& vectors, const network::Formula& formula,
                  const std::function<Value(const network::View&)>& read, Value total = nullptr);

} // namespace tw
