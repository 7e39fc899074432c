#pragma once

#include "engine/compiler/llvm/vectors.h"
#include "engine/compiler/program/formula.h"

// A formula's operations on vectors. No library function is called, and no value of any lane makes one trap.
namespace tw {

/// For an operation that has no approximation, on operands of that type.
Value emitOperation(const Vectors& vectors, network::Operation operation, const Values& operands,
                    ElementType type = ElementType::F32);

/// Truth values are bits in registers, so the bytes that hold them in memory are converted from and to uint8.
Value emitConversion(const Vectors& vectors, Value x, ElementType from, ElementType to);

/// The formula's value in each lane. `read` is called once for each of its views.
Value emitFormula(const Vectors& vectors, const network::Formula& formula,
                  const std::function<Value(const network::View&)>& read, Value total = nullptr);

/// The same for each total, and a few of them in step. A core looks too few instructions ahead to overlap long formulas
/// that are written one after the other. `read` is also given the total's index.
Values emitFormulas(const Vectors& vectors, const network::Formula& formula,
                    const std::function<Value(const network::View&, std::size_t)>& read, const Values& totals);

} // namespace tw
