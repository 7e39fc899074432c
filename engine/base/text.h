#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Every std::string in the engine is UTF-8, and no number depends on the locale.
namespace tw {

/// The shortest text that reads back as the same value.
std::string numberText(double value);
std::string numberText(float value);
std::string fixedText(double value, int decimals);

/// Such as "1 trial" or "2 trials".
std::string countText(std::int64_t count, std::string_view noun);

/// Nothing unless all of the text is a number of that type.
template <typename Integer = std::int64_t>
std::optional<Integer> integerFrom(std::string_view text) {
    Integer value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Nothing unless all of the text is a finite number.
std::optional<double> numberFrom(std::string_view text);

std::string pathText(const std::filesystem::path& path);
/// With forward slashes on every system.
std::string portableText(const std::filesystem::path& path);
std::filesystem::path pathFromText(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);

/// What a function, or a member, gives for each item.
template <typename Items, typename Function>
auto transformed(const Items& items, const Function& function) {
    std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
    results.reserve(std::size(items));
    for (const auto& item : items) {
        results.push_back(std::invoke(function, item));
    }
    return results;
}

/// A value of nlohmann's on one line. Bytes that are not UTF-8 are replaced, where it would throw.
template <typename Json>
std::string jsonText(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Sixteen hexadecimal digits that are the same on every platform. For names, not for security.
std::string shortHash(std::string_view text);

/// Joins strings, numbers and paths.
template <typename... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    const auto append = [&text]<typename Part>(const Part& part) {
        if constexpr (std::is_floating_point_v<Part>) {
            text += numberText(part);
        } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
            text += std::to_string(part);
        } else if constexpr (std::is_same_v<Part, std::filesystem::path>) {
            text += pathText(part);
        } else {
            text += part;
        }
    };
    (append(parts), ...);
    return text;
}

/// Joins what a function, or a member, gives for each item.
template <typename Items, typename Function>
std::string join(const Items& items, std::string_view separator, const Function& function) {
    return join(transformed(items, [&](const auto& item) { return concat(std::invoke(function, item)); }), separator);
}

} // namespace tw
