#include "engine/compiler/program/memory_plan.h"

#include "engine/base/text.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tw::network {
namespace {

/// Those that the step reads or writes.
std::vector<BufferId> buffersOf(const Step& step) {
    std::vector<BufferId> buffers;
    if (const KernelCall* call = step.call()) {
        buffers = transformed(call->inputs, &View::buffer);
        std::ranges::transform(call->lateConstants, std::back_inserter(buffers), &View::buffer);
        buffers.push_back(call->output.buffer);
    }
    for (const LoopNest* nest : step.nests()) {
        for (const View* view : nest->views()) {
            buffers.push_back(view->buffer);
            std::ranges::transform(view->lookups, std::back_inserter(buffers), &Lookup::table);
        }
    }
    std::erase(buffers, counting);
    return buffers;
}

/// What a step writes, and the view from which it reads each element just before it writes that one.
struct Update {
    const View *target = nullptr, *source = nullptr;
};

std::vector<Update> updatesOf(const Step& step, const KernelPlans& kernels) {
    if (step.turns != 1 || step.works.size() != 1) {
        return {};
    }
    if (const KernelCall* call = step.call()) {
        const auto allows = [&](const Operator& op) { return kernels.at(specOf(op)).mayOverwriteResidual(); };
        return std::ranges::all_of(call->ops, allows) ? std::vector<Update>{{&call->output, &call->inputs[1]}}
                                                      : std::vector<Update>();
    }
    const LoopNest& nest = *step.nests().front();
    return nest.reducedExtents.empty()
               ? transformed(nest.result.reads(), [&](const View* read) { return Update{&nest.target, read}; })
               : std::vector<Update>();
}

/// For each buffer, the one whose room it takes over, or else itself. A result that overwrites its operand finds it in
/// the cache, and evicts nothing.
std::vector<BufferId> roomsOf(const Program& program, const KernelPlans& kernels) {
    std::vector<std::size_t> mentions(program.buffers.size());
    for (const Step& step : program.steps) {
        for (const BufferId id : buffersOf(step)) {
            ++mentions[id];
        }
    }
    std::vector<std::size_t> left = mentions;
    std::vector<BufferId> rooms(program.buffers.size());
    std::iota(rooms.begin(), rooms.end(), BufferId{0});
    const auto isScratch = [&](BufferId id) {
        return id != counting && program.buffers[id].place == Buffer::Place::Scratch;
    };
    for (const Step& step : program.steps) {
        const std::vector<BufferId> used = buffersOf(step);
        for (const auto& [target, source] : updatesOf(step, kernels)) {
            View overlaid = *target;
            overlaid.buffer = source->buffer;
            // The one is new, and this is the other's very last use.
            if (isScratch(target->buffer) && isScratch(source->buffer) &&
                left[target->buffer] == mentions[target->buffer] && left[source->buffer] == 1 &&
                target->type == source->type && target->lookups.empty() && source->lookups.empty() &&
                isSameMemory(overlaid, *source) &&
                program.buffers[target->buffer].floats() == program.buffers[source->buffer].floats()) {
                rooms[target->buffer] = rooms[source->buffer];
            }
        }
        for (const BufferId id : used) {
            --left[id];
        }
    }
    return rooms;
}

/// Room in the scratch from one step to another, both included.
struct Block {
    std::int64_t floats = 0;
    std::size_t firstStep = 0, lastStep = 0;
    std::int64_t* offset = nullptr;

    std::int64_t end() const { return *offset + roundUp(floats, floatsPerCacheLine); }
};

/// The largest first, each in the lowest gap among those that it lives beside. Returns the size of all.
std::int64_t place(std::vector<Block> blocks, std::int64_t start) {
    std::ranges::sort(blocks, {}, [](const Block& block) { return std::pair(-block.floats, block.firstStep); });
    std::multimap<std::int64_t, const Block*> placed;
    std::int64_t size = start;
    for (const Block& block : blocks) {
        *block.offset = start;
        for (const auto& [offset, other] : placed) {
            if (block.end() <= offset) {
                break;
            }
            if (other->firstStep <= block.lastStep && block.firstStep <= other->lastStep) {
                *block.offset = std::max(*block.offset, other->end());
            }
        }
        placed.emplace(*block.offset, &block);
        size = std::max(size, block.end());
    }
    return size;
}

} // namespace

MemoryPlan planMemory(const Program& program, const KernelPlans& kernels) {
    const std::size_t steps = program.steps.size();
    MemoryPlan plan{Integers(program.buffers.size()), Integers(steps), Integers(steps), 0, weightsHeaderFloats};
    const auto addWeights = [&](std::int64_t floats) {
        return std::exchange(plan.weightFloats, plan.weightFloats + roundUp(floats, floatsPerCacheLine));
    };
    for (BufferId id = 0; id < program.buffers.size(); ++id) {
        if (program.buffers[id].place == Buffer::Place::Weights) {
            plan.buffers[id] = addWeights(program.buffers[id].floats());
        }
    }

    const std::vector<BufferId> rooms = roomsOf(program, kernels);
    std::vector<Block> blocks;
    std::map<BufferId, std::size_t> blockOf;
    for (std::size_t step = 0; step < steps; ++step) {
        for (const BufferId id : buffersOf(program.steps[step])) {
            if (program.buffers[id].place != Buffer::Place::Scratch) {
                continue;
            }
            if (blockOf.emplace(rooms[id], blocks.size()).second) {
                blocks.push_back({program.buffers[id].floats(), step, step, &plan.buffers[rooms[id]]});
            }
            blocks[blockOf.at(rooms[id])].lastStep = step;
        }
        if (const KernelCall* call = program.steps[step].call()) {
            const Integers scratches = transformed(call->ops, [&](const Operator& op) {
                return kernels.at(specOf(op)).jobs() * kernels.at(specOf(op)).scratch().size;
            });
            blocks.push_back({std::ranges::max(scratches), step, step, &plan.kernelScratch[step]});
            const Plan& kernel = kernels.at(specOf(call->ops.front()));
            if (call->lateConstants.empty()) {
                plan.packed[step] = addWeights(kernel.packed().size);
            } else {
                blocks.push_back({kernel.packed().size, step, step, &plan.packed[step]});
            }
        }
    }
    plan.hasState = !program.openSizes.empty() ||
                    std::ranges::count(program.buffers, Buffer::Place::Status, &Buffer::place) > 0 ||
                    std::ranges::any_of(program.steps, [](const Step& step) { return step.turns != 1; });
    const std::int64_t stateFloats = 2 * stateEntryOf(static_cast<int>(program.openSizes.size()));
    plan.scratchFloats = place(std::move(blocks), plan.hasState ? roundUp(stateFloats, floatsPerCacheLine) : 0);
    plan.buffers = transformed(rooms, [&](BufferId room) { return plan.buffers[room]; });
    return plan;
}

} // namespace tw::network
