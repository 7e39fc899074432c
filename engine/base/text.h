#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Every std::string in the engine is UTF-8, and no number depends on the locale.
namespace tw {

/// The shortest text that reads back as the same value.
std::string numberText(double value);
std::string numberText(float value);

std::string pathText(const std::filesystem::path& path);
std::filesystem::path pathFromText(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);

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

} // namespace tw
