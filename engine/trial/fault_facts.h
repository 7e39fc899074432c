#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Where an own kernel went wrong, as the runner records it among an outcome's facts.
namespace tw::fact {

/// Hexadecimal offsets into the module, the innermost first: the instruction that faulted, then a byte of each call.
inline constexpr std::string_view stack = "stack";
/// A shortHash of the code at those offsets, by which a later build is known to have the same.
inline constexpr std::string_view stackCode = "stack_code";
/// Which values of the buffer are wrong, in words and as an ErrorMap.
inline constexpr std::string_view wrongWhere = "wrong_where";
inline constexpr std::string_view wrongMap = "wrong_map";

} // namespace tw::fact

namespace tw {

/// How much code from each offset on goes into fact::stackCode. The next page may not be readable.
constexpr std::size_t codeBytesAt(std::uint64_t offset) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(32, 4096 - offset % 4096));
}

std::string hexadecimalText(std::uint64_t number);
std::string stackText(const std::vector<std::uint64_t>& offsets);
/// Empty if the text is damaged.
std::vector<std::uint64_t> stackFrom(std::string_view text);

/// A small picture of a buffer. One that is not known to have rows is a single row.
struct ErrorMap {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    /// Rows of cells, all of one length: '0' where no value is wrong, '9' where all are, and '1' to '8' between.
    std::vector<std::string> cells;
};

/// Such as "1x256 0090": the size, then each row of cells.
std::string textOf(const ErrorMap& map);
std::optional<ErrorMap> errorMapFrom(std::string_view text);

} // namespace tw
