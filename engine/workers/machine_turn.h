#pragma once

#include "engine/base/platform/machine_lock.h"

#include <QTimer>

#include <functional>
#include <set>

namespace tw {

/// Waits, without blocking, until other tuners on this machine allow building or timing. Take a turn for each batch
/// of builds (fitting a cost model is building too) and for each batch of timings; release it when paused or done.
class MachineTurn {
public:
    /// Throws InputError if the lock's files cannot be made.
    explicit MachineTurn(const std::filesystem::path& study = {});

    /// Hears a sentence for the user, once for each tuner that is passed over for being suspended.
    std::function<void(const std::string&)> noticed = [](const std::string&) {};

    /// Gives up the present turn or request. `granted` is called from the event loop. Returns false if another tuner
    /// is in the way, which is worth telling the user.
    bool request(MachineUse use, std::function<void()> granted);

    /// Whether a turn for timing has been shared with another tuner, because one of the two was suspended.
    bool isDisturbed();

    /// Asks again for a disturbed turn. Each caller hears when it is granted.
    void renew(std::function<void()> granted);
    int renewals() const { return renewals_; }

    /// Also withdraws a request.
    void release();

private:
    void poll();

    MachineLock lock_;
    MachineUse use_ = MachineUse::Building;
    bool held_ = false;
    std::vector<std::function<void()>> waiting_;
    int renewals_ = 0;
    std::set<std::string> named_;
    QTimer timer_;
};

} // namespace tw
