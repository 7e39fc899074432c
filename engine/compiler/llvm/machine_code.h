#pragma once

#include "engine/compiler/llvm/llvm_handles.h"
#include "engine/trial/target.h"

#include <string>

namespace tw {

enum class Emit { Object, Assembly, Ir };

/// Compiles the module, with LLVM's back end alone. Vectors wider than the target's are split.
/// Throws std::runtime_error with LLVM's diagnostics.
std::string compile(IrModule& ir, const Target& target, Emit emit);

} // namespace tw
