#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tw {

/// A kernel's loops as pseudocode for a person, which the emitters write as they go.
///
/// They make code for each size of tile. A line is therefore known by its `subject` and the blocks around it, and keeps
/// the `details` that it has first, which are those of the largest tile.
class Outline {
public:
    /// Lines are indented while it lives.
    class [[nodiscard]] Block {
    public:
        Block(Outline& outline, bool shown, const std::string& subject, const std::string& details = ":");
        Block(const Block&) = delete;
        Block& operator=(const Block&) = delete;
        ~Block() { outline_.path_.resize(depth_); }

    private:
        Outline& outline_;
        std::size_t depth_;
    };

    void line(const std::string& subject, const std::string& details = {});
    /// A loop of one turn is not generated, and not shown.
    Block loop(const std::string& index, std::int64_t turns, const std::string& remark = {});

    std::string text() const;

private:
    struct Line {
        /// The subjects of the blocks around it, and its own.
        std::vector<std::string> path;
        std::string details;
    };

    std::vector<Line> lines_;
    std::vector<std::string> path_;
    /// The position after the line that was named last.
    std::size_t next_ = 0;
};

} // namespace tw
