#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tw {

/// A short text in a file, which one process writes and any user's may read, for as long as that process lives.
class Placard {
public:
    static constexpr std::size_t longestText = 2048;

    /// The file must be new. Throws InputError if it cannot be made.
    explicit Placard(std::filesystem::path file);
    ~Placard();
    Placard(const Placard&) = delete;
    Placard& operator=(const Placard&) = delete;

    const std::filesystem::path& file() const { return file_; }

    /// Writes over the start of the last text. A reader may meanwhile see parts of both.
    void write(std::string_view text);

    /// Empty if the file is gone or its process has ended; what such a process left is removed.
    static std::string read(const std::filesystem::path& file);

private:
    std::filesystem::path file_;
    std::intptr_t handle_;
};

} // namespace tw
