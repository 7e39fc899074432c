#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace tw {

/// Takes a text a piece at a time.
using TextSink = std::function<void(std::string_view)>;

/// Replaces the file all at once, or throws and leaves it as it was. Makes missing folders.
/// Refuses to overwrite a study, which a slip of the shell's completion would otherwise destroy.
void writeOutputFile(const std::filesystem::path& path, std::string_view contents);
void writeOutputFile(const std::filesystem::path& path, const std::function<void(const TextSink&)>& contents);

} // namespace tw
