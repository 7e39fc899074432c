#pragma once

#include <filesystem>
#include <memory>

namespace tw {

class Database;

/// The right to tune a study. It is a lock of the system's on a file beside the study, so it ends with its process.
class TunerLock {
public:
    /// Throws InputError if another tuner has it.
    explicit TunerLock(const std::filesystem::path& study);
    ~TunerLock();

    static bool isHeld(const std::filesystem::path& study);

    /// A sign to the holder that takes no room on the disk: it changes what lastKnock() gives.
    static void knock(const std::filesystem::path& study);
    static std::filesystem::file_time_type lastKnock(const std::filesystem::path& study);

private:
    std::filesystem::path file_;
    std::unique_ptr<Database> database_;
};

} // namespace tw
