#pragma once

#include "engine/platform/machine_lock.h"

#include <QTimer>

#include <functional>

namespace tw {

/// Waits, without blocking, until other tuners on this machine allow building or timing. Take a turn for each batch
/// of builds (fitting a cost model is building too) and for each batch of timings; release it when paused or done.
class MachineTurn {
public:
    /// Throws InputError if the lock's files cannot be made.
    MachineTurn();

    /// Gives up the present turn or request. `granted` is called from the event loop. Returns false if another tuner
    /// is in the way, which is worth telling the user.
    bool request(MachineUse use, std::function<void()> granted);

    /// Also withdraws a request.
    void release();

private:
    void poll();

    MachineLock lock_;
    MachineUse use_ = MachineUse::Building;
    bool held_ = false;
    std::function<void()> granted_;
    QTimer timer_;
};

} // namespace tw
