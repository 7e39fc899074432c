#pragma once

#include <QCryptographicHash>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tw {

/// The fact of a trial whose output differs from the baseline's: that file, or "stdout".
inline constexpr std::string_view comparedFact = "compared";

/// What is kept of an output of any size, to compare it with another.
struct OutputDigest {
    std::int64_t size = 0;
    std::string start;
    QByteArray hash;

    /// Words to follow the output's name; empty if the two are equal.
    std::string differenceFrom(const OutputDigest& baseline) const;
};

class OutputDigester {
public:
    void add(std::string_view bytes);
    OutputDigest finish();

private:
    OutputDigest digest_;
    QCryptographicHash hash_{QCryptographicHash::Md5};
};

/// Nothing if it cannot be read.
std::optional<OutputDigest> digestOfFile(const std::filesystem::path& file);

} // namespace tw
