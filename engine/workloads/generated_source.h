#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tw {

/// Writes generated C or C++ beside a module, unless it is there, and returns its path. `suffix` is such as ".c".
/// Throws WorkError.
std::filesystem::path generatedSource(const std::string& text, std::string_view suffix,
                                      const std::filesystem::path& module);

} // namespace tw
