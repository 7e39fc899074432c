#pragma once

#include "engine/compiler/llvm/llvm_handles.h"

namespace tw::test {

/// Replaces `vpdpbusd` and AVX-512's `vpmaddwd`, which qemu lacks, by plain arithmetic that follows Intel's manual.
void spellOutProducts(IrModule& ir);

} // namespace tw::test
