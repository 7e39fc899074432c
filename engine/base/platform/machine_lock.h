#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace tw {

/// Any number of tuners may build at once; one that times has the machine to itself.
enum class MachineUse { Building, Timing };

/// TUNEWRIGHT_MACHINE_LOCK if that is set, otherwise a path that all of this machine's users share.
std::filesystem::path machineLockPath();

/// Makes the tuners on one machine take turns, in the order in which they asked. One that is suspended is passed over.
class MachineLock {
public:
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
    class State;
    std::unique_ptr<State> state_;
};

} // namespace tw
