#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/trial/target.h"

namespace tw {

/// Runs the body rounding to nearest, with subnormal numbers read and written as zero, then restores the caller's mode.
/// Subnormal weights would otherwise cost a hundred cycles an operation on some cores.
void withFlushToZero(Code& code, const Target& target, const std::function<void()>& body);

/// True if this processor and its operating system can run code for the target. Uses no vector instruction.
Value emitSupportCheck(Code& code, const Target& target);

} // namespace tw
