#pragma once

#include "engine/base/platform/file_lock.h"

#include <optional>

namespace tw {

/// A private temporary folder that lasts as long as this object. Making one clears away those that killed programs
/// left behind: a lock tells which owners still live.
class WorkFolder {
public:
    /// Throws WorkError if it cannot be made.
    WorkFolder();
    ~WorkFolder() { remove(); }
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

    /// For a process that ends without running destructors.
    void remove();

private:
    std::filesystem::path path_;
    std::optional<FileLock> lock_;
};

} // namespace tw
