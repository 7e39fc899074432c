#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/llvm/code.h"

namespace tw {

/// Writes the constants in the layout that PackedLayout describes, every float of it.
void emitPacking(Code& code, const Plan& plan, Value constants, const Ptr& packed);

} // namespace tw
