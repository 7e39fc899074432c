#pragma once

#include "engine/runner/kernel.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/operators/tensors.h"
#include "engine/runner/rig.h"

#include <deque>
#include <vector>

namespace tw {

/// All kernels get the same memory, so that none gains by where its pages happen to lie.
struct KernelMemory {
    Buffer packed{"the packed constants"};
    Buffer scratch{"the scratch buffer"};
    Buffer packedCopies{"a copy of the packed constants"};
};

/// For a built-in operator. The memory and the tensors outlast requests, since fresh pages cost more than a trial.
class OperatorRig final : public Rig {
public:
    OperatorRig(KernelMemory& memory, Tensors& tensors, int threads, int rotation, CacheMode cache);

    void load(const KernelModule& module) override;
    void prepareForTiming() override;
    void setAside() override { asides_.emplace_back(memory_.packed.bytes().begin(), memory_.packed.bytes().end()); }
    void select(int index) override;
    void settle() override;
    void rotateCores(int rotation) override { threads_.emplace(threads_->count(), rotation); }
    Conditions conditions() const override { return threads_->conditions(); }

private:
    double makeCalls(int calls) override;
    Deviation checkResults() override;

    void makeRoomFor(const Kernel& kernel);
    double callInARow(int calls);
    void copyWeightsAround();
    void flushArguments() const;
    void handOverTensors() const;
    void checkSurroundings() const;

    KernelMemory& memory_;
    Tensors& tensors_;
    std::optional<KernelThreads> threads_;
    CacheMode cache_;
    std::vector<const void*> inputs_;

    std::deque<Kernel> kernels_;
    /// Each kernel's packed constants.
    std::vector<std::vector<std::byte>> asides_;
    const Kernel* kernel_ = nullptr;
    std::uint64_t packedChecksum_ = 0;
    /// Calls take these in turn.
    std::vector<const std::byte*> weights_;
    std::size_t nextWeights_ = 0;
};

} // namespace tw
