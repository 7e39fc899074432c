#pragma once

#include "engine/runner/kernel_threads.h"
#include "engine/runner/own_kernels/memory_watch.h"
#include "engine/runner/own_kernels/referee.h"
#include "engine/runner/rig.h"

namespace tw {

/// For the user's own kernel. It unloads no module, since one may have left threads behind: its process serves one
/// request. The call, the setup and the line must outlast it.
class OwnKernelRig final : public Rig {
public:
    OwnKernelRig(const KernelCall& call, const WorkerSetup& setup, int threads, CacheMode cache, SupervisorLine& line);

    void learnRightResults() override { referee_.useFirstDraw(); }

    void load(const KernelModule& module) override;
    void prepareForTiming() override { arguments_.reset(); }
    void select(int index) override;
    bool redrawInputs() override;
    void restoreInputs() override;
    void rotateCores(int rotation) override;
    Conditions conditions() const override { return conditionsOn(cores_, pinned_); }
    bool keepsCallerBusy() const override { return threads_ == 1; }
    FaultStack faultStack(std::size_t mostFrames) const override;
    NamedTexts factsAt(double /*seconds*/) const override {
        return {{std::string(fact::rightResults), referee_.digest()}};
    }

private:
    struct Module {
        std::filesystem::path file;
        void (*call)(void* const* arguments) = nullptr;
        /// What the user calls the function behind it.
        std::string function;
    };

    double makeCalls(int calls) override;
    Deviation checkResults() override;

    Module loaded(const std::filesystem::path& file, const std::string& function);
    void callReference();
    double callInARow(int calls) const;
    double callOneByOne(int calls);

    const KernelCall& call_;
    const WorkerSetup& setup_;
    int threads_;
    CacheMode cache_;
    Arguments arguments_;
    Referee referee_;
    MemoryWatch memory_;
    std::vector<Core> cores_;
    bool pinned_ = false;

    std::vector<Module> modules_;
    Module reference_;
    Module current_;
};

} // namespace tw
