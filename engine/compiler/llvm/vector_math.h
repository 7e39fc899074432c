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

/// The same for so many vectors in step, since a core looks too few instructions ahead to overlap long formulas that
/// are written one after the other. To spare registers, `read` is called for each use of a view, with a vector's index.
Values emitInStep(const Vectors& vectors, const network::Formula& formula, std::size_t count,
                  const std::function<Value(const network::View&, std::size_t)>& read);

/// As many as have room in the registers during an exponential.
inline constexpr std::size_t vectorsInStep = 6;

} // namespace tw
