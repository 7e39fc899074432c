#pragma once

#include "engine/trial/messages/run_messages.h"

#include <cstdint>
#include <filesystem>
#include <list>
#include <string>

namespace tw {

/// Which local files one runner holds. A task's data travels once, and a board's memory does not fill with modules.
class SentFiles {
public:
    /// Beyond what the request at hand needs.
    static constexpr std::size_t keptFiles = 64;
    static constexpr std::uintmax_t keptBytes = std::uintmax_t{32} << 20;

    /// The frames that carry the request, and before it the files that the runner lacks.
    /// Throws WorkError if one cannot be read, and then nothing counts as sent.
    std::string framesFor(const RunRequest& request);

private:
    struct File {
        std::filesystem::path path;
        std::uintmax_t bytes = 0;
        std::filesystem::file_time_type changed;
        std::uint32_t number = 0;
    };

    std::uint32_t send(const std::filesystem::path& path, std::string& frames);
    void forgetOldest(std::size_t needed, std::string& frames);

    /// The one used last comes first.
    std::list<File> files_;
    std::uint32_t lastNumber_ = 0;
};

} // namespace tw
