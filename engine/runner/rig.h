#pragma once

#include "engine/base/platform/cpu.h"
#include "engine/base/platform/faults.h"
#include "engine/runner/buffer.h"
#include "engine/runner/notes.h"
#include "engine/trial/messages/run_messages.h"

#include <utility>
#include <vector>

namespace tw {

/// Calls and checks the modules of one request, for one kind of task. The checks throw Refusal.
class Rig {
public:
    virtual ~Rig() = default;

    /// Comes before the first load. Runs an own kernel's reference, unless an earlier child has.
    virtual void learnRightResults() {}
    /// Makes it the current module, ready for its first call. Throws WorkError if it cannot be loaded.
    virtual void load(const KernelModule& module) = 0;
    virtual void prepareForTiming() = 0;

    /// Keeps what select() needs to make the current module current again, ready for timing, after later loads.
    virtual void setAside() {}
    virtual void select(int index) = 0;

    /// Warms up a kernel with large weights, as settlingCalls says, or a GPU.
    virtual void settle() {}

    double timeCalls(int calls) {
        uncheckedCalls_ = true;
        return makeCalls(calls);
    }

    /// Checks all that the calls since the last check have done. After timing, that catches what a first call cannot
    /// show: races, state kept between calls, sums that an activation hid.
    void check() {
        if (std::exchange(uncheckedCalls_, false)) {
            const Deviation found = checkResults();
            largest_ = found.error >= largest_.error ? found : largest_;
        }
    }

    /// Of all checks so far.
    Deviation largestDeviation() const { return largest_; }

    /// What else a correct trial that took so long should record, such as fact::rightResults.
    virtual NamedTexts factsAt(double /*seconds*/) const { return {}; }

    /// Changes to other inputs, which a kernel that passed by luck may fail with. False if there are none.
    virtual bool redrawInputs() { return false; }
    virtual void restoreInputs() {}

    /// Moves the kernel to another choice of cores.
    virtual void rotateCores(int rotation) = 0;
    virtual Conditions conditions() const = 0;

    /// False if the calling thread may rest while others work, so that its idleness says nothing of other programs.
    virtual bool keepsCallerBusy() const { return true; }

    /// These two are for when a kernel has faulted. A fault in a buffer's guard is a wrong result.
    std::optional<Refusal> strayAccess(std::uintptr_t address) const {
        for (const Buffer* buffer : buffers_) {
            if (std::optional<Refusal> refusal = buffer->strayAccess(address)) {
                return refusal;
            }
        }
        return std::nullopt;
    }
    virtual FaultStack faultStack(std::size_t /*mostFrames*/) const { return {}; }

protected:
    void checkFloatingPointMode() const {
        if (floatingPointMode() != floatingPointMode_) {
            throw Refusal{Status::WrongResult, "The kernel changed the floating-point mode and did not restore it."};
        }
    }

    /// All that kernels are handed.
    std::vector<const Buffer*> buffers_;

private:
    /// Gives the seconds for all of them.
    virtual double makeCalls(int calls) = 0;
    virtual Deviation checkResults() = 0;

    std::uint64_t floatingPointMode_ = floatingPointMode();
    bool uncheckedCalls_ = false;
    Deviation largest_;
};

} // namespace tw
