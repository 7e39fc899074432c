#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/compiler/program/memory_plan.h"
#include "engine/trial/messages/model_messages.h"

#include <span>

namespace tw {

/// Compiles a whole model and writes its weights. Throws Error.
/// With `splitFor`, the steps between the kernels keep the target's vectors but are compiled for a machine with
/// narrower ones, so that they can be tested there.
BuiltModel buildModel(const BuildModel& request, const std::optional<Target>& splitFor = {});

// Its parts.

struct PlannedModel {
    const BuildModel& request;
    graph::Model model;
    network::Program program;
    network::KernelPlans kernels;
    network::MemoryPlan memory;
};

/// Writes the weights file as the memory plan lays it out, one layer at a time, and returns its checksum. The kernels'
/// own packing code does the work, compiled for this machine, so the target may be any. Throws InputError or WorkError.
std::uint64_t writeWeights(const PlannedModel& planned);

/// Whether the sizes lie in their ranges, and meet the model's conditions.
Value emitSizesCheck(Code& code, const network::Program& program, Value sizes);

/// Defines NAME_run or NAME_run_sized, and a function for each step. `symbols` has the kernels' own, by their specs.
IrModule modelIr(const PlannedModel& planned, const std::map<std::string, std::string>& symbols);

/// The checksum that NAME_check_weights computes, continued over further floats, of which there is an even number.
std::uint64_t continuedChecksum(std::uint64_t checksum, std::span<const float> floats);

/// Defines NAME_supported, NAME_packed_bytes, NAME_scratch_bytes, NAME_check_weights and the two that give shapes.
IrModule modelFactsIr(const PlannedModel& planned, std::uint64_t checksum);

} // namespace tw
