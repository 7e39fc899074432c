#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

using Paths = std::vector<std::filesystem::path>;

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> bytesOfFile(const std::filesystem::path& file);

/// Creates the file's folder. Throws WorkError.
void writeBytes(const std::filesystem::path& file, std::string_view bytes);

/// A build's intermediate files. They lie beside its module, so a killed builder leaves nothing anywhere else.
class ScratchFiles {
public:
    /// Two users of one module's place give different tags.
    explicit ScratchFiles(const std::filesystem::path& module, std::string_view tag = "part");
    ~ScratchFiles();
    ScratchFiles(const ScratchFiles&) = delete;
    ScratchFiles& operator=(const ScratchFiles&) = delete;

    /// A new name, for a tool to write to.
    std::filesystem::path name(std::string_view suffix);
    std::filesystem::path write(std::string_view suffix, std::string_view bytes);
    /// A new, empty folder.
    std::filesystem::path folder();
    /// Removes this file too in the end.
    void adopt(const std::filesystem::path& file) { files_.push_back(file); }

private:
    std::string stem_;
    std::vector<std::filesystem::path> files_;
};

} // namespace tw
