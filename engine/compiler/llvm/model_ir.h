#pragma once

#include "engine/compiler/llvm/llvm_handles.h"
#include "engine/compiler/program/memory_plan.h"
#include "engine/trial/messages/model_messages.h"

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace tw {

/// Defines NAME_run and a function for each step. `symbols` has the kernels' own, by their specs.
IrModule modelIr(const BuildModel& request, const network::Program& program, const network::MemoryPlan& memory,
                 const std::map<std::string, std::string>& symbols);

/// The checksum that NAME_check_weights computes, continued over further floats, of which there is an even number.
std::uint64_t continuedChecksum(std::uint64_t checksum, std::span<const float> floats);

/// Defines NAME_supported, NAME_packed_bytes, NAME_scratch_bytes and NAME_check_weights.
IrModule modelFactsIr(const BuildModel& request, const network::MemoryPlan& memory, std::uint64_t checksum);

} // namespace tw
