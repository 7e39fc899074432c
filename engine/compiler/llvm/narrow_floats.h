#pragma once

#include "engine/compiler/llvm/vectors.h"

// Between float32 and the floats of 16 bits, which vectors hold as integers. `type` is F16 or BF16.
namespace tw {

Value emitWidening(const Vectors& vectors, Value bits, ElementType type);

/// To the nearest, ties to even.
Value emitNarrowing(const Vectors& vectors, Value floats, ElementType type);

} // namespace tw
