#pragma once

#include "engine/tuning/notices.h"
#include "engine/workers/bench.h"

#include <utility>

namespace tw {

/// A run's turns on this machine, which other tuners may share.
class Turns {
public:
    Turns(Bench& bench, Notices& notices) : bench_(bench), notices_(notices) {}

    /// False if the work must wait. Timing on other machines needs no turn.
    bool take(MachineUse use) {
        if (use == MachineUse::Timing && bench_.capacity().remote) {
            return true;
        }
        isHeld_ = bench_.takeTurn(use);
        isAwaited_ = !isHeld_;
        if (isAwaited_) {
            notices_.warn("Another tuner is running on this machine. The two take turns, so each makes fewer trials.");
        }
        return isHeld_;
    }

    void release() {
        bench_.releaseTurn();
        isHeld_ = false;
        isAwaited_ = false;
    }

    bool isHeld() const { return isHeld_; }
    bool isAwaited() const { return isAwaited_; }

private:
    Bench& bench_;
    Notices& notices_;
    bool isHeld_ = false;
    bool isAwaited_ = false;
};

} // namespace tw
