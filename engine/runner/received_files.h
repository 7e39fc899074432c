#pragma once

#include "engine/base/platform/remote.h"
#include "engine/trial/messages/run_messages.h"

#include <filesystem>
#include <map>

namespace tw {

/// A temporary folder that goes when the tuner hangs up.
const std::filesystem::path& spareFolder();

/// The files that a remote tuner has sent. They lie in memory, or else in a folder that goes when the tuner hangs up.
class ReceivedFiles {
public:
    void apply(const FileNote& note);

    /// Where the file of that number is. Throws WorkError if it was never sent or found no room.
    std::filesystem::path pathOf(const std::filesystem::path& number) const;

private:
    struct File {
        MemoryFile memory;
        std::filesystem::path path;
        bool whole = true;
    };

    std::map<std::string, File> files_;
};

} // namespace tw
