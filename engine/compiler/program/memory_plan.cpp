#include "engine/compiler/program/memory_plan.h"

#include "engine/base/text.h"

#include <algorithm>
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

    std::vector<Block> blocks;
    std::map<BufferId, std::size_t> blockOf;
    for (std::size_t step = 0; step < steps; ++step) {
        for (const BufferId id : buffersOf(program.steps[step])) {
            if (program.buffers[id].place != Buffer::Place::Scratch) {
                continue;
            }
            if (blockOf.emplace(id, blocks.size()).second) {
                blocks.push_back({program.buffers[id].floats(), step, step, &plan.buffers[id]});
            }
            blocks[blockOf.at(id)].lastStep = step;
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
    return plan;
}

} // namespace tw::network
