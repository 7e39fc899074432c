#pragma once

#include "engine/runner/gpu/device_arguments.h"
#include "engine/runner/own_kernels/referee.h"
#include "engine/runner/rig.h"

#include <deque>

namespace tw {

/// For the user's OpenCL or CUDA kernel. The buffers on the host are the ones that are judged, so the check is that of
/// a C kernel. The call, the setup and the line must outlast it.
class GpuRig final : public Rig {
public:
    GpuRig(const KernelCall& call, const WorkerSetup& setup, CacheMode cache, SupervisorLine& line);

    void learnRightResults() override { referee_.useFirstDraw(); }
    void load(const KernelModule& module) override;
    void prepareForTiming() override { select(current_); }
    void select(int index) override;
    void settle() override;
    bool redrawInputs() override;
    void restoreInputs() override;
    void rotateCores(int /*rotation*/) override {}
    Conditions conditions() const override { return {}; }
    bool keepsCallerBusy() const override { return false; }
    NamedTexts factsAt(double seconds) const override;

private:
    struct Loaded {
        GpuProgram module;
        std::unique_ptr<GpuKernel> kernel;
        bool hasRun = false;
    };

    double makeCalls(int calls) override;
    Deviation checkResults() override;
    void open(Loaded& loaded, const std::filesystem::path& file);
    void callReference();
    void callOnHost();
    void bringUpToDate(GpuKernel& kernel);

    const KernelCall& call_;
    const WorkerSetup& setup_;
    GpuDriver& driver_;
    Arguments host_;
    DeviceArguments device_;
    Referee referee_;
    /// Written to drive all else out of the device's cache. Null unless that is asked for.
    std::unique_ptr<GpuMemory> sweeper_;
    std::deque<Loaded> modules_;
    Loaded reference_;
    int current_ = 0;
    /// Whether the device has the host's inputs, and its starting values of the other buffers.
    bool hasInputs_ = false;
    bool hasOthers_ = false;
    bool isWarm_ = false;
};

} // namespace tw
