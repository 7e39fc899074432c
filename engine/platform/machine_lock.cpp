#include "engine/platform/machine_lock.h"

#include "engine/platform/system.h"

namespace tw {

std::filesystem::path machineLockPath() {
    const std::filesystem::path chosen = pathFromEnvironment("TUNEWRIGHT_MACHINE_LOCK");
    return chosen.empty() ? allUsersFolder() / "tunewright-machine.lock" : chosen;
}

MachineLock::MachineLock(const std::filesystem::path& file)
    : queueHead_(std::filesystem::path(file) += ".queue"), machine_(file) {}

// Whoever waits holds the queue's head, so a tuner that has just had its turn cannot take the next one too.
bool MachineLock::tryAcquire(MachineUse use) {
    if (held_) {
        release();
    }
    atHead_ = atHead_ || queueHead_.tryLock();
    if (!atHead_ || !machine_.tryLock(use == MachineUse::Timing ? FileLock::Mode::Exclusive : FileLock::Mode::Shared)) {
        return false;
    }
    held_ = true;
    queueHead_.unlock();
    atHead_ = false;
    return true;
}

void MachineLock::release() {
    machine_.unlock();
    queueHead_.unlock();
    held_ = false;
    atHead_ = false;
}

} // namespace tw
