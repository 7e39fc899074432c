#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tw {

inline constexpr std::size_t npos = std::string_view::npos;

/// Why one record cannot be used.
class DamagedRecord : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The part of a log that is in memory, and how far it has been read.
class LogText {
public:
    std::string buffer;
    std::size_t position = 0;
    /// Nothing more will be appended.
    bool ended = false;

    /// The number of a position's line, from 1. Positions must not fall.
    std::int64_t lineAt(std::size_t at);

    /// Frees what lies before the position.
    void dropConsumed();

private:
    std::size_t counted_ = 0;
    std::int64_t line_ = 1;
};

/// The first position from here on that is not white space, a comma, a byte order mark or in a comment that starts
/// with '#' or two slashes. Nothing if the text ends first.
std::optional<std::size_t> afterFiller(std::string_view text, std::size_t position);

/// Where the JSON value that starts here ends, going by its brackets and quotes alone. Nothing if the text ends first.
std::optional<std::size_t> endOfValue(std::string_view text, std::size_t position);

/// A member of an object, or without a key an item of a list.
struct Member {
    std::string_view key;
    std::size_t valueStart = 0;
};

/// Nothing if the text ends first. Throws DamagedRecord if no `"key":` starts here.
std::optional<Member> memberAt(std::string_view text, std::size_t start);

/// The reason to give for a text that does not parse.
const char* whyNotJson(std::string_view text);

} // namespace tw
