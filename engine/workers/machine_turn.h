#pragma once

#include "engine/base/platform/machine_lock.h"

#include <QTimer>

#include <functional>
#include <optional>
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
    /// Hears, from the event loop, that a turn which had to wait has come.
    std::function<void()> granted = [] {};

    /// False while another tuner is in the way. Asking for another use gives up the present turn or request.
    bool take(MachineUse use);

    /// False while a turn for timing is awaited. One that has been shared with another tuner, because one of the two
    /// was suspended, is asked for again, which counts as a renewal.
    bool allowsTiming();
    int renewals() const { return renewals_; }

    /// Also withdraws a request.
    void release();

private:
    void ask();

    MachineLock lock_;
    std::optional<MachineUse> use_;
    bool held_ = false;
    int renewals_ = 0;
    std::set<std::string> named_;
    QTimer timer_;
};

} // namespace tw
