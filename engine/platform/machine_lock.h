#pragma once

#include "engine/platform/file_lock.h"

#include <filesystem>

namespace tw {

/// Any number of tuners may build at once; one that times has the machine to itself.
enum class MachineUse { Building, Timing };

/// TUNEWRIGHT_MACHINE_LOCK if that is set, otherwise a file that all of this machine's users share.
std::filesystem::path machineLockPath();

/// Makes the tuners on one machine take turns.
class MachineLock {
public:
    /// Throws InputError if the lock's files cannot be made.
    explicit MachineLock(const std::filesystem::path& file = machineLockPath());

    /// Gives up the present turn first. Never waits, but a refusal keeps a place at the head of the queue, so either
    /// ask again or release.
    bool tryAcquire(MachineUse use);
    void release();

private:
    FileLock queueHead_;
    FileLock machine_;
    bool atHead_ = false;
    bool held_ = false;
};

} // namespace tw
