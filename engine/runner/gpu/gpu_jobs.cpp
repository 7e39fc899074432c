#include "engine/runner/gpu/gpu_jobs.h"

#include "engine/base/error.h"
#include "engine/runner/gpu/device_arguments.h"
#include "engine/runner/gpu/refusals.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

/// So that it is done side by side with other builds, and counts as one. Whatever goes wrong will do so again when the
/// kernel is measured, which has the words for it.
void rehearse(GpuDriver& driver, const BuildOnGpu& request, SupervisorLine& line) {
    // One block will do, unless an axis is so long that PoCL makes other code for it.
    constexpr std::int64_t longAxis = 65'535;
    GpuProgram program = request.program;
    for (std::size_t axis = 0; axis < program.launch.blocks.size(); ++axis) {
        std::int64_t& blocks = program.launch.blocks[axis];
        blocks = blocks * program.launch.block[axis].value < longAxis ? 1 : blocks;
    }
    try {
        const std::unique_ptr<GpuKernel> kernel = driver.load(program);
        const DeviceArguments arguments(driver, request.arguments);
        arguments.zero();
        arguments.passTo(*kernel);
        if (!kernel->finishCompiling()) {
            line.refuse({});
        }
    } catch (const Refusal& refusal) {
        if (refusal.status == Status::Crash) {
            throw;
        }
    }
}

} // namespace

FoundGpus findGpus(GpuApi api) {
    try {
        return api == GpuApi::Cuda ? findCudaDevices() : findOpenClDevices();
    } catch (const WorkError& error) {
        return {.lack = error.what()};
    }
}

GpuDriver& driverOf(const Gpu& gpu) {
    static auto* const drivers = new std::map<std::string, std::unique_ptr<GpuDriver>>;
    std::unique_ptr<GpuDriver>& driver = (*drivers)[gpu.key() + gpu.identity()];
    if (!driver) {
        FoundGpus found = findGpus(gpu.api);
        std::erase_if(found.gpus, [&](const Gpu& one) { return one.identity() != gpu.identity(); });
        if (found.gpus.empty()) {
            throw WorkError("no_gpu", concat("This machine has no ", gpu.identity(), ". ", found.lack));
        }
        const auto same = std::ranges::find(found.gpus, gpu.index, &Gpu::index);
        driver =
            (gpu.api == GpuApi::Cuda ? openCuda : openOpenCl)(same == found.gpus.end() ? found.gpus.front() : *same);
    }
    return *driver;
}

BuiltOnGpu buildOnGpu(const BuildOnGpu& request, SupervisorLine& line) {
    try {
        requireWithinLimits(request.program.launch, request.gpu);
    } catch (const Refusal& refusal) {
        return {Outcome{refusal.status, Phase::Schedule, refusal.message, "", refusal.facts}};
    }
    GpuDriver& driver = driverOf(request.gpu);
    BuiltOnGpu built = driver.build(request.program);
    if (built.outcome.ok() && request.gpu.isCpu) {
        line.tell(built);
        rehearse(driver, request, line);
    }
    return built;
}

} // namespace tw
