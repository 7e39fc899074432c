#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

namespace tw {

/// A file as UTF-8 without a byte order mark, whose lines end in '\n' alone, a piece at a time. The file may be UTF-8,
/// UTF-16 or UTF-32 with any line ends, gzipped or not, and may still be growing.
class TextStream {
public:
    /// Throws InputError if the file cannot be read.
    explicit TextStream(std::filesystem::path path);
    TextStream(const TextStream&) = delete;
    TextStream& operator=(const TextStream&) = delete;
    ~TextStream();

    /// Appends the next piece. False at the file's present end; a later call reads what was added since.
    bool read(std::string& text);

    /// Appends what was held back because its meaning depended on what followed.
    void finish(std::string& text);

    /// Whether what was read is no longer the start of the file.
    bool wasRewritten() const;

    /// Whether the file is gzipped, and the text so far is only what came before a cut or a flaw.
    bool isCutShort() const;

    std::uintmax_t bytesRead() const { return offset_; }

private:
    class Inflater;
    class Decoder;

    bool readBytes(std::string& bytes);

    std::filesystem::path path_;
    /// Closed between looks at a growing file, or Windows would not let its writer replace it.
    std::ifstream file_;
    std::uintmax_t offset_ = 0;
    std::string firstBytes_;
    std::string lastBytes_;
    std::filesystem::file_time_type modified_;
    std::unique_ptr<Inflater> inflater_;
    std::unique_ptr<Decoder> decoder_;
};

} // namespace tw
