#pragma once

#include "engine/codegen/code.h"
#include "engine/schedule/plan.h"

namespace tw {

/// Writes the constants in the layout that PackedLayout describes, every float of it.
void emitPacking(Code& code, const Plan& plan, Value constants, const Ptr& packed);

} // namespace tw
