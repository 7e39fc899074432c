#pragma once

#include "engine/base/platform/placard.h"

#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace tw {

/// Any number of tuners may build at once; one that times has the machine to itself.
enum class MachineUse { Building, Timing };

/// TUNEWRIGHT_MACHINE_LOCK if that is set, otherwise a path that all of this machine's users share.
std::filesystem::path machineLockPath();

/// Makes the tuners on one machine take turns, in the order in which they asked. One that is suspended is passed over.
class MachineLock {
public:
    struct Ticket {
        /// Whether the tuner has the machine or waits for it.
        bool wanted = false;
        bool timing = false;
        /// Zero while it is being chosen.
        std::int64_t number = 0;
        std::int64_t beat = 0;
        std::string tuner;
    };

    /// Others hear of this tuner by its process and its study. Throws InputError if the lock's files cannot be made.
    explicit MachineLock(const std::filesystem::path& path = machineLockPath(),
                         const std::filesystem::path& study = {});
    ~MachineLock();
    MachineLock(const MachineLock&) = delete;
    MachineLock& operator=(const MachineLock&) = delete;

    /// Gives up the present turn first. Never waits, but a refusal keeps a place in the queue, so either ask again or
    /// release.
    bool tryAcquire(MachineUse use);
    void release();

    /// The suspended tuners that this turn did not wait for, such as "process 41, on '/home/ann/a.tw'".
    std::vector<std::string> passedOver() const;

    /// Whether another tuner may have used the machine during this turn: this one was suspended, or one that it passed
    /// over has woken. Take a new turn then, and time again.
    bool wasDisturbed();

private:
    void beat();
    void drawTicket(bool timing);
    /// Those that want the machine.
    std::map<std::filesystem::path, Ticket> others() const;

    std::mutex mutex_;
    Placard placard_;
    Ticket own_;
    bool held_ = false;
    /// This process has been silent for long enough to lose its ticket.
    bool lapsed_ = false;
    std::map<std::filesystem::path, Ticket> passedOver_;
    bool ended_ = false;
    std::condition_variable ending_;
    std::thread beating_;
};

} // namespace tw
