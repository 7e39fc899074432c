#pragma once

#include "engine/compiler/program/memory_plan.h"
#include "engine/trial/messages/model_messages.h"

#include <cstdint>

namespace tw {

/// Writes the weights file as the memory plan lays it out, one layer at a time, and returns its checksum. The kernels'
/// own packing code does the work, compiled for this machine, so the target may be any. Throws InputError or WorkError.
std::uint64_t writeWeights(const BuildModel& request, const graph::Model& model, const network::Program& program,
                           const network::KernelPlans& kernels, const network::MemoryPlan& memory);

} // namespace tw
