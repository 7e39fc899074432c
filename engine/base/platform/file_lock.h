#pragma once

#include <cstdint>
#include <filesystem>

namespace tw {

/// An advisory lock that the system releases when its process ends, however that happens. Two objects exclude each
/// other within one process too. Give it a file of its own, never a database's; the file stays behind, empty.
class FileLock {
public:
    /// Creates the file if need be, unlocked. Throws InputError if it cannot.
    explicit FileLock(const std::filesystem::path& file);
    ~FileLock();
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

    /// Never waits.
    bool tryLock();
    void unlock();

private:
    std::intptr_t handle_;
};

} // namespace tw
