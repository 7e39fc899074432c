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

/// The same for what BuildModelSets holds.
BuiltModel buildModelSets(std::span<const BuildModel> sets, const std::optional<Target>& splitFor = {});

// Its parts.

struct PlannedModel {
    const BuildModel& request;
    graph::Model model;
    network::Program program;
    network::KernelPlans kernels;
    network::MemoryPlan memory;
    /// Starts the names of its run and its steps: the library's own, unless that has several instruction sets.
    std::string prefix;
};

struct WrittenWeights {
    std::int64_t floats = 0;
    std::uint64_t checksum = 0;
};

/// Writes the weights file, one layer at a time, and tells the memory plans where things lie. The first set's lie as
/// planned; the others add only what the file lacks. The kernels' own packing code does the work, compiled for this
/// machine, so the target may be any. Throws InputError or WorkError.
WrittenWeights writeWeights(std::span<PlannedModel> sets);

/// Whether the sizes lie in their ranges, and meet the model's conditions.
Value emitSizesCheck(Code& code, const network::Program& program, Value sizes);

/// Defines NAME_run or NAME_run_sized, and a function for each step. `symbols` has the kernels' own, by their specs.
IrModule modelIr(const PlannedModel& planned, const std::map<std::string, std::string>& symbols);

/// The checksum that NAME_check_weights computes, continued over further floats, of which there is an even number.
std::uint64_t continuedChecksum(std::uint64_t checksum, std::span<const float> floats);

/// Defines NAME_supported, NAME_packed_bytes, NAME_scratch_bytes, NAME_check_weights and the two that give shapes.
/// With several sets it also defines NAME_instruction_set, and the run that calls one of theirs.
IrModule modelFactsIr(std::span<const PlannedModel> sets, const WrittenWeights& weights, std::int64_t scratchFloats);

} // namespace tw
