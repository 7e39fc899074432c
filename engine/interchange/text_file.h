#pragma once

#include <filesystem>
#include <string>

namespace tw {

/// A whole file as UTF-8 with '\n' line ends, however an editor saved it. Throws InputError.
std::string wholeText(const std::filesystem::path& file);

} // namespace tw
