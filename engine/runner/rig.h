#pragma once

#include "engine/runner/notes.h"
#include "engine/trial/messages/run_messages.h"

namespace tw {

/// Calls and checks the modules of one request, for one kind of task. The checks throw Refusal.
class Rig {
public:
    virtual ~Rig() = default;

    /// Makes it the current module. Throws WorkError if it cannot be loaded.
    virtual void load(const KernelModule& module) = 0;

    /// Runs it once and checks everything. Gives the call's time.
    virtual double checkFirstCall() = 0;
    virtual void prepareForTiming() = 0;

    /// Keeps what select() needs to make the current module current again, ready for timing, after later loads.
    virtual void setAside() {}
    virtual void select(int index) = 0;

    /// Warms up a kernel with large weights.
    virtual void settle() {}
    virtual double timeCalls(int calls) = 0;

    /// Catches what the first call could not show, such as races and state kept between calls.
    virtual void checkAfterTiming() = 0;

    /// Changes to other inputs, which a kernel that passed by luck may fail with. False if there are none.
    virtual bool redrawInputs() { return false; }
    virtual void restoreInputs() {}

    /// Moves the kernel to another choice of cores.
    virtual void rotateCores(int rotation) = 0;
    virtual Conditions conditions() const = 0;

    /// False if the calling thread may rest while others work, so that its idleness says nothing of other programs.
    virtual bool keepsCallerBusy() const { return true; }

    /// Of the current module: the largest difference from the reference, and the largest allowed.
    virtual double largestError() const = 0;
    virtual double tolerance() const = 0;

    /// These two are for when a kernel has faulted. A fault in a buffer's guard is a wrong result.
    virtual std::optional<Refusal> strayAccess(std::uintptr_t address) const = 0;
    virtual std::string runningFunction() const { return {}; }
};

} // namespace tw
