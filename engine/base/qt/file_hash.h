#pragma once

#include <filesystem>
#include <string>

namespace tw {

/// SHA-256, in hexadecimal digits. Empty if the file cannot be read.
std::string fileHashOf(const std::filesystem::path& file);

} // namespace tw
