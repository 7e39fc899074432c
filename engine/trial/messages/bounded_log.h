#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tw {

/// Keeps the start and the end of what a process prints, however much that is.
class BoundedLog {
public:
    /// Kept at each end.
    static constexpr std::size_t keptBytes = 16384;

    void append(std::string_view bytes);

    /// The last bytes so far, as they came.
    std::string latest() const { return tail_.size() < keptBytes ? head_ + tail_ : tail_; }

    /// Valid UTF-8, with a mark where the middle was cut. Empties the log.
    std::string take();

private:
    std::string head_;
    std::string tail_;
    std::size_t cutBytes_ = 0;
};

/// Spells NUL, and each byte that is no part of a UTF-8 character, like \xff.
std::string validText(std::string_view bytes);

/// The same for the lines that fit in so many bytes at its end, or else for those bytes.
std::string lastLinesOf(std::string_view log, std::size_t mostBytes);

/// The same, cut if it is long. What a BoundedLog has cut already keeps the mark that says by how much.
std::string boundedText(std::string_view log);

} // namespace tw
