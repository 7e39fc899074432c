#pragma once

#include "engine/runner/buffer.h"
#include "engine/runner/kernel.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/tensors.h"

#include <vector>

namespace tw {

/// Runs one kernel at a time. All kernels get the same memory, so that none gains by where its pages happen to lie.
/// The checks throw Refusal.
class Workbench {
public:
    /// The tensors and the threads must outlast their use here.
    void setUp(Tensors& tensors, const KernelThreads& threads, CacheMode cache);

    /// Makes it the current kernel, with its constants packed, ready for its first call.
    void install(const Kernel& kernel);

    /// The same from what packed() gave earlier, ready for timing.
    void reinstall(const Kernel& kernel, std::span<const std::byte> packed);
    std::span<const std::byte> packed() const { return packed_.bytes(); }

    /// Runs the kernel once and checks everything. Gives the call's time.
    double checkFirstCall();

    void prepareForTiming();

    /// Warms up a kernel with large weights: see settlingCalls.
    void settle();
    double timeCalls(int calls);

    /// Catches what the first call could not show: races, state kept in scratch, sums that an activation hid.
    void checkAfterTiming();

    /// Of the current kernel.
    double largestError() const { return largestError_; }

    /// Names the buffer whose guard holds the address. Safe to call when a kernel has faulted there.
    std::optional<Refusal> strayAccess(std::uintptr_t address) const;

private:
    void makeRoomFor(const Kernel& kernel);
    double callInARow(int calls);
    void copyWeightsAround();
    void flushArguments() const;
    void handOverTensors();
    void checkSurroundings() const;
    void checkResults();

    Tensors* tensors_ = nullptr;
    const KernelThreads* threads_ = nullptr;
    const Kernel* kernel_ = nullptr;
    CacheMode cache_ = CacheMode::Warm;

    Buffer packed_{"the packed constants"};
    Buffer scratch_{"the scratch buffer"};
    Buffer packedCopies_{"a copy of the packed constants"};
    std::vector<const Buffer*> buffers_;
    std::vector<const void*> inputs_;

    /// Calls take these in turn.
    std::vector<const std::byte*> weights_;
    std::size_t nextWeights_ = 0;

    std::uint64_t packedChecksum_ = 0;
    std::uint64_t floatingPointMode_ = 0;
    bool uncheckedCalls_ = false;
    double largestError_ = 0;
};

} // namespace tw
