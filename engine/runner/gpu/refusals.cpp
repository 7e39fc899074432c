#include "engine/runner/gpu/refusals.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace tw {
namespace {

std::string asOperand(const LaunchSize& size) {
    const bool isWord = std::ranges::all_of(
        size.expression, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    return isWord ? size.expression : concat("(", size.expression, ")");
}

Refusal beyondLimit(const std::string& need, std::int64_t most, const std::string& expression) {
    return {Status::InvalidConfig,
            concat(need, ", but the device allows ", most, constraintAdvice, expression, " <= ", most, "\".")};
}

} // namespace

void requireWithinLimits(const Launch& launch, const Gpu& gpu) {
    const GpuLimits& limits = gpu.limits;
    if (launch.threads() > limits.threads) {
        std::vector<LaunchSize> factors = launch.block;
        std::erase_if(factors, [](const LaunchSize& size) { return size.expression == "1"; });
        throw beyondLimit(concat("A block has ", launch.threads(), " threads"), limits.threads,
                          join(factors, " * ", asOperand));
    }
    for (std::size_t axis = 0; axis < launch.block.size(); ++axis) {
        if (const LaunchSize& size = launch.block[axis];
            axis < limits.block.size() && size.value > limits.block[axis]) {
            throw beyondLimit(concat("A block has ", size.value, " threads in ", "xyz"[axis]), limits.block[axis],
                              asOperand(size));
        }
        if (axis < limits.blocks.size() && launch.blocks[axis] > limits.blocks[axis]) {
            throw Refusal{Status::InvalidConfig,
                          concat("The launch has ", launch.blocks[axis], " blocks in ", "xyz"[axis],
                                 ", but the device allows ", limits.blocks[axis], "; let each block cover more.")};
        }
    }
    if (launch.sharedBytes() > limits.sharedBytes) {
        throw beyondLimit(concat("A block is given ", launch.sharedBytes(), " bytes of shared memory"),
                          limits.sharedBytes,
                          join(launch.shared, " + ", [](const auto& one) { return asOperand(one.second); }));
    }
}

Refusal tooManyThreadsForKernel(const Launch& launch, std::int64_t most, std::string_view cause) {
    return {Status::InvalidConfig, concat("A block has ", launch.threads(), " threads, but this kernel allows ", most,
                                          " ", cause, "; give it smaller blocks, or less work for each thread.")};
}

Refusal tooMuchSharedMemory(std::int64_t bytes, std::int64_t most) {
    return {Status::InvalidConfig, concat("A block uses ", bytes, " bytes of shared memory, but the device allows ",
                                          most, "; add a constraint that keeps its arrays within that.")};
}

Refusal resetByWatchdog() {
    return {Status::RunTimeout, "The system reset the GPU, since one launch took too long for a GPU that draws the "
                                "screen; tune a smaller problem."};
}

Refusal wrongParameterCount(std::size_t taken, std::size_t given) {
    return {Status::LoadError, concat("The kernel has ", taken, " parameters, but there are ", given,
                                      " [[args]] to pass; give one for each, in the same order.")};
}

Refusal wrongParameterSize(const std::string& argument, std::size_t given, std::optional<std::size_t> taken) {
    return Refusal{Status::LoadError,
                   concat("The argument ", argument, ", of ", given, " bytes, does not fit its parameter",
                          taken ? concat(" of ", *taken) : "", "; make their types agree, in the same order.")}
        .with(fact::buffer, argument);
}

Outcome failedGpuBuild(std::string log) {
    // NVIDIA's assembler says such as "uses too much shared data (0x10000 bytes, 0xc000 max)".
    const std::size_t excess = log.find("uses too much shared data (");
    if (excess == std::string::npos || log.find(", ", excess) == std::string::npos) {
        return {Status::BuildError, Phase::Compile, "", std::move(log)};
    }
    const auto numberAt = [&](std::size_t at) { return std::strtoll(&log[at], nullptr, 0); };
    const Refusal refusal =
        tooMuchSharedMemory(numberAt(log.find('(', excess) + 1), numberAt(log.find(", ", excess) + 2));
    return {refusal.status, Phase::Compile, refusal.message, std::move(log)};
}

} // namespace tw
