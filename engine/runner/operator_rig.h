#pragma once

#include "engine/runner/rig.h"
#include "engine/runner/workbench.h"

#include <deque>

namespace tw {

/// For a built-in operator. The workbench and the tensors outlast requests, since fresh pages cost more than a trial.
class OperatorRig final : public Rig {
public:
    OperatorRig(Workbench& bench, Tensors& tensors, int threads, int rotation, CacheMode cache)
        : bench_(bench), tensors_(tensors), threads_(std::in_place, threads, rotation) {
        bench_.setUp(tensors, *threads_, cache);
    }

    void load(const KernelModule& module) override { bench_.install(kernels_.emplace_back(module)); }
    double checkFirstCall() override { return bench_.checkFirstCall(); }
    void prepareForTiming() override { bench_.prepareForTiming(); }
    void setAside() override { packed_.emplace_back(bench_.packed().begin(), bench_.packed().end()); }
    void select(int index) override { bench_.reinstall(kernels_[index], packed_[index]); }
    void settle() override { bench_.settle(); }
    double timeCalls(int calls) override { return bench_.timeCalls(calls); }
    void checkAfterTiming() override { bench_.checkAfterTiming(); }

    void rotateCores(int rotation) override {
        const int count = threads_->count();
        threads_.emplace(count, rotation);
    }

    Conditions conditions() const override { return threads_->conditions(); }
    double largestError() const override { return bench_.largestError(); }
    double tolerance() const override { return tensors_.tolerance(); }
    std::optional<Refusal> strayAccess(std::uintptr_t address) const override { return bench_.strayAccess(address); }

private:
    Workbench& bench_;
    Tensors& tensors_;
    std::optional<KernelThreads> threads_;
    std::deque<Kernel> kernels_;
    std::vector<std::vector<std::byte>> packed_;
};

} // namespace tw
