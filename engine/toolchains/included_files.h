#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tw {

/// The prerequisites in a makefile rule as -MMD writes it. Relative ones start from `folder`.
std::vector<std::filesystem::path> prerequisitesIn(std::string_view rule, const std::filesystem::path& folder);

/// For tools that write no such rule: what the sources' #include lines lead to, under any condition.
std::vector<std::filesystem::path> scanIncludes(const std::vector<std::filesystem::path>& sources,
                                                const std::vector<std::filesystem::path>& includePaths);

} // namespace tw
