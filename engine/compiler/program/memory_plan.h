#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/program/program.h"

#include <map>
#include <string>

namespace tw::network {

/// The plan of each task's kernel, by its spec.
using KernelPlans = std::map<std::string, Plan>;

/// The floats at the start of a weights file that say which model it is for.
inline constexpr std::int64_t weightsHeaderFloats = floatsPerCacheLine;

/// The scratch starts with what a call keeps for its steps, if they need any of it: eight bytes each for the status,
/// the turn and then the open sizes.
constexpr std::int64_t stateEntryOf(int slot) {
    return 1 + slot - turnSlot;
}

/// Where everything lies, in floats. Every place starts a cache line.
struct MemoryPlan {
    /// For each buffer: in the scratch or in the weights, as its place says.
    Integers buffers;
    /// For each step that calls a kernel: that kernel's own scratch.
    Integers kernelScratch;
    /// Likewise its packed constants: in the weights, or in the scratch if they are late.
    Integers packed;
    std::int64_t scratchFloats = 0;
    std::int64_t weightFloats = 0;
    bool hasState = false;
};

/// Blocks that are never needed at the same time share their room in the scratch.
MemoryPlan planMemory(const Program& program, const KernelPlans& kernels);

} // namespace tw::network
