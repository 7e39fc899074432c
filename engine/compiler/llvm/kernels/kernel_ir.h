#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/llvm/llvm_handles.h"
#include "engine/trial/messages/build_messages.h"

namespace tw {

/// Defines SYMBOL_packed_bytes, SYMBOL_scratch_bytes, SYMBOL_pack and SYMBOL_run.
IrModule kernelIr(const Plan& plan, const std::string& symbol);

/// The function that a model calls. One that takes sizes (ownSizesOf) finds their address after that of its output.
std::string runFunctionName(const Operator& op, const std::string& symbol);

/// The loops of SYMBOL_run, in their order and with their sizes, as pseudocode for a person.
std::string outlineOf(const Plan& plan);

/// Defines SYMBOL_pack alone. Whatever machine it runs on, it packs for the plan's target.
void definePack(IrModule& ir, const Plan& plan, const std::string& symbol, const Target& runsOn);

/// Defines a library's public functions: PREFIX_supported, and the others as calls to the kernel's.
IrModule publicNamesIr(const BuildLibrary& library);

/// The four functions that every kernel has, with the prefix.
std::vector<std::string> kernelFunctionNames(const std::string& prefix);

} // namespace tw
