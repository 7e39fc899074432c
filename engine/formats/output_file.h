#pragma once

#include <filesystem>
#include <string_view>

namespace tw {

/// Replaces the file all at once, or throws and leaves it as it was. Makes missing folders.
/// Refuses to overwrite a study, which a slip of the shell's completion would otherwise destroy.
void writeOutputFile(const std::filesystem::path& path, std::string_view contents);

} // namespace tw
