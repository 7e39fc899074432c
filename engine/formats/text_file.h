#pragma once

#include <filesystem>
#include <string>

namespace tw {

struct TextFile {
    /// UTF-8 without a byte order mark, every line ended by '\n' alone.
    std::string text;
    /// The file was gzipped, and the text is only what came before a cut or a flaw.
    bool incomplete = false;
};

/// Reads UTF-8, UTF-16 or UTF-32 with any line ends, gzipped or not. Throws InputError if it cannot be read.
TextFile readTextFile(const std::filesystem::path& path);

} // namespace tw
