#pragma once

#include <optional>
#include <string_view>

namespace tw {

/// A member of an object, or without a key an item of a list.
struct Member {
    std::string_view key;
    std::size_t valueStart = 0;
};

/// Nothing if the text ends first. Throws DamagedRecord if no `"key":` starts here.
std::optional<Member> memberAt(std::string_view text, std::size_t start);

} // namespace tw
