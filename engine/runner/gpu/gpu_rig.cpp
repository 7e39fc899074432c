#include "engine/runner/gpu/gpu_rig.h"

#include "engine/base/platform/clock.h"
#include "engine/base/platform/shared_library.h"
#include "engine/runner/gpu/gpu_jobs.h"
#include "engine/runner/stopwatch.h"
#include "engine/runner/worker_setup.h"
#include "engine/trial/messages/wire.h"

#include <fstream>
#include <sstream>

namespace tw {

GpuRig::GpuRig(const KernelCall& call, const WorkerSetup& setup, CacheMode cache, SupervisorLine& line)
    : call_(call), setup_(setup), driver_(driverOf(call.gpu.value())), host_(call), device_(driver_, call.arguments),
      referee_(call, host_, line, [this] { callReference(); }) {
    buffers_ = host_.buffers();
    if (cache == CacheMode::Flush) {
        // For a GPU, OpenCL tells only of the first level.
        const Gpu& gpu = *call.gpu;
        const std::int64_t least = gpu.api == GpuApi::OpenCl && !gpu.isCpu
                                       ? std::min<std::int64_t>(512 << 20, gpu.limits.memoryBytes / 8)
                                       : 1 << 20;
        sweeper_ = driver_.allocate(static_cast<std::size_t>(std::max(2 * gpu.cacheBytes, least)));
    }
}

void GpuRig::open(Loaded& loaded, const std::filesystem::path& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    loaded.module = fromWire<GpuProgram>(bytes.str());
    loaded.kernel = driver_.load(loaded.module);
    device_.passTo(*loaded.kernel);
}

void GpuRig::load(const KernelModule& module) {
    open(modules_.emplace_back(), module.file);
    select(static_cast<int>(modules_.size()) - 1);
}

void GpuRig::select(int index) {
    current_ = index;
    host_.reset();
    hasOthers_ = false;
}

void GpuRig::bringUpToDate(GpuKernel& kernel) {
    device_.upload(buffers_,
                   [this](const Argument& one) { return !(one.role == Role::Input ? hasInputs_ : hasOthers_); });
    if (!hasInputs_ || !hasOthers_) {
        device_.fillConstants(kernel, buffers_, &kernel == reference_.kernel.get());
    }
    hasInputs_ = hasOthers_ = true;
}

void GpuRig::callReference() {
    if (!call_.referenceModule) {
        throw Refusal{Status::LoadError, "It could not be built."};
    }
    hasInputs_ = hasOthers_ = false;
    if (call_.isReferenceOnHost) {
        callOnHost();
        return;
    }
    // Not every GPU faults on a bad address, so none is asked to show in that way that it needs its inputs.
    if (host_.hidesInputs()) {
        throw Refusal{Status::WrongResult, "It needs its inputs."};
    }
    if (!reference_.kernel) {
        prepareToLoad(setup_, *call_.referenceModule);
        open(reference_, *call_.referenceModule);
    }
    bringUpToDate(*reference_.kernel);
    reference_.kernel->launch(1);
    device_.download(buffers_);
    hasInputs_ = hasOthers_ = false;
}

void GpuRig::callOnHost() {
    static const auto* const library = new SharedLibrary(*call_.referenceModule);
    library->function<void(void* const*)>(std::string(callSymbol))(host_.addresses());
}

double GpuRig::makeCalls(int calls) {
    constexpr double longestRestoring = 0.02;
    Loaded& loaded = modules_[current_];
    bringUpToDate(*loaded.kernel);
    // A driver may finish compiling at the first launch, so that one is never timed. What it spoils is still found.
    if (!std::exchange(loaded.hasRun, true)) {
        loaded.kernel->launch(1);
        device_.download(buffers_);
        select(current_);
        bringUpToDate(*loaded.kernel);
    }
    const double start = awakeSeconds();
    const int inARow = host_.hasInout() ? 1 : calls;
    double seconds = 0;
    int done = 0;
    for (; done == 0 || (done < calls && awakeSeconds() - start - seconds < longestRestoring); done += inARow) {
        host_.restoreInout();
        device_.upload(buffers_, [](const Argument& one) { return one.role == Role::Inout; });
        if (sweeper_ && done == 0) {
            sweeper_->fill({});
        }
        seconds += withoutSleep([&] { return loaded.kernel->launch(inARow); });
    }
    return seconds / done * calls;
}

/// A GPU raises its clocks only under load.
void GpuRig::settle() {
    constexpr double warmingSeconds = 0.03;
    const double start = awakeSeconds();
    while (!isWarm_ && !call_.gpu->isCpu && awakeSeconds() - start < warmingSeconds) {
        timeCalls(4);
    }
    isWarm_ = true;
}

Deviation GpuRig::checkResults() {
    device_.download(buffers_);
    return referee_.judge();
}

bool GpuRig::redrawInputs() {
    hasInputs_ = false;
    return referee_.useSecondDraw();
}

void GpuRig::restoreInputs() {
    hasInputs_ = false;
    referee_.useFirstDraw();
}

NamedTexts GpuRig::factsAt(double seconds) const {
    NamedTexts facts = modules_[current_].kernel->resources();
    facts.emplace_back(fact::bandwidth, fixedText(crossingBytes(call_) / seconds / 1e9, 3));
    facts.emplace_back(fact::rightResults, referee_.digest());
    return facts;
}

} // namespace tw
