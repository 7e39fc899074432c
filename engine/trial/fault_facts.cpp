#include "engine/trial/fault_facts.h"

#include "engine/base/text.h"

#include <array>
#include <charconv>

namespace tw {

std::string hexadecimalText(std::uint64_t number) {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, 16).ptr};
}

std::string stackText(const std::vector<std::uint64_t>& offsets) {
    return join(offsets, " ", hexadecimalText);
}

std::vector<std::uint64_t> stackFrom(std::string_view text) {
    std::vector<std::uint64_t> offsets;
    for (const std::string& word : split(text, ' ')) {
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), offsets.emplace_back(), 16);
        if (error != std::errc() || end != word.data() + word.size()) {
            return {};
        }
    }
    return offsets;
}

std::string textOf(const ErrorMap& map) {
    return concat(map.rows, "x", map.columns, " ", join(map.cells, " "));
}

std::optional<ErrorMap> errorMapFrom(std::string_view text) {
    constexpr std::size_t longest = 4096;
    const std::vector<std::string> words = split(text, ' ');
    const std::vector<std::string> size = split(words.empty() ? "" : words.front(), 'x');
    if (text.size() > longest || words.size() < 2 || size.size() != 2) {
        return std::nullopt;
    }
    ErrorMap map{integerFrom(size[0]).value_or(0), integerFrom(size[1]).value_or(0), {words.begin() + 1, words.end()}};
    const bool isWhole = std::ranges::all_of(map.cells, [&](const std::string& row) {
        return !row.empty() && row.size() == words[1].size() &&
               row.find_first_not_of("0123456789") == std::string::npos;
    });
    return isWhole && map.rows > 0 && map.columns > 0 ? std::optional(std::move(map)) : std::nullopt;
}

} // namespace tw
