#include "engine/tuning/run_terms.h"

#include "engine/base/error.h"
#include "engine/base/platform/power.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/trial/byte_products.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_settings.h"

#include <algorithm>

namespace tw {
namespace {

Target targetFor(const DeviceInfo& device, const WorkloadRecord& workload, const TuningOptions& options) {
    const Target machine = withByteProducts(device.target, device.features);
    const Target usual = usualTarget(machine, hasIntegerKernels(workload.tasks.tasks));
    const Target target = options.target.empty() ? usual : parseTarget(options.target, device.target.os);
    if (!canRun(machine, target)) {
        throw InputError("target_conflict",
                         {DeviceName(options.device).machine == localDeviceKey
                              ? "This machine"
                              : concat("Device '", options.device, "'"),
                          " (", device.cpu, ", ", nameOf(device.target), ") cannot run code for ", nameOf(target),
                          "; tune with ", Remedy{Remedy::OptionValue, {"target", nameOf(usual.isa)}}, ", and ",
                          Remedy{Remedy::ExportForTarget}, " to build for another system."});
    }
    return target;
}

TimingOptions timingFor(const Study& study, const WorkloadRecord& workload, const TuningOptions& options) {
    TimingOptions timing{
        .number = options.number, .repeat = options.repeat, .cooldownSeconds = options.cooldownSeconds};
    if (options.minRepeatMs) {
        timing.minRepeatSeconds = *options.minRepeatMs / 1000;
    }
    const Workload& kind = workloadNamed(workload.kind);
    if (options.flushCache) {
        timing.cache = CacheMode::Flush;
    } else if (options.cache.empty() ? kind.runsWhole() : options.cache == "model") {
        timing.cache = kind.cacheAsLayer(study, workload);
    }
    return timing;
}

} // namespace

void requireFitDevice(const WorkloadRecord& workload, const TuningOptions& options) {
    if (workload.kind == programKind && options.device != localDeviceKey) {
        throw InputError("device_conflict",
                         {"A program's commands run on this machine; leave out ", theOption("device"),
                          ", and start them with ssh or srun to reach another."});
    }
}

RunTerms termsFor(const Study& study, const WorkloadRecord& workload, const TuningOptions& options, Bench& bench,
                  const DeviceInfo& device) {
    requireFitDevice(workload, options);
    study.requireRoomFor(workload.tasks.tasks);
    const Workload& kind = workloadNamed(workload.kind);
    const Target target = targetFor(device, workload, options);
    const TimingOptions timing = timingFor(study, workload, options);
    const DeviceName named(options.device);
    const std::optional<GpuNeed> need = kind.gpuNeedOf(workload);
    if (named.api && !need) {
        throw InputError("device_conflict", {"Only an OpenCL or a CUDA kernel runs on ", options.device, "; leave out ",
                                             theOption("device"), "."});
    }
    const Gpu gpu = need ? bench.gpuFor(*need) : Gpu();
    const ToolIdentities tools{
        [&](const std::string& compiler) { return bench.buildFunction(kind.buildInput(), target, compiler).identity; },
        identityOf(bench.workerSetup()), gpu.compiler};
    const bool mayCallBlas = options.blas && std::ranges::all_of(workload.tasks.tasks, &Task::isOperator);
    const std::string blas = mayCallBlas ? bench.buildFunction(BuildInput::Operator, target, "").blas : "";
    const RunConditions conditions{.device = named.machine,
                                   .cpu = need ? gpu.identity() : device.cpu,
                                   .target = target,
                                   .threads = need || workload.kind == programKind ? 1 : options.threads,
                                   .generator = kind.fingerprint(study, workload, tools),
                                   .timing = timing.cache == CacheMode::ColdWeights ? "model"
                                                                                    : std::string(nameOf(timing.cache)),
                                   .restrictions = restrictionsFor(options.winograd, blas)};
    return {options, workload, timing, conditions};
}

BenchPlan benchPlanFor(const TuningOptions& options) {
    const std::filesystem::path file = settingsFileOf(options);
    BenchPlan plan{options.jobs, options.build, readToolSettings(file)};
    plan.deviceName = options.device;
    if (const std::string machine = DeviceName(options.device).machine; machine != localDeviceKey) {
        plan.devices = devicesWithKey(readDevices(file), machine);
    }
    return plan;
}

std::optional<std::string> emulationWarning() {
    if (emulatorName().empty()) {
        return std::nullopt;
    }
    return concat("Tunewright is running under ", emulatorName(),
                  ", so the kernels are tuned for an emulator and not for this CPU; use a build for ARM.");
}

} // namespace tw
