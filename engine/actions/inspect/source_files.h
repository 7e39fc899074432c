#pragma once

#include "engine/trial/build_function.h"

#include <filesystem>
#include <optional>
#include <string>

// The files that line tables and diagnostics name.
namespace tw {

/// Compilers start in the folder of the main source.
std::filesystem::path fileNamedBy(const std::string& name, const SourceBuild& build);

/// Such as the wrapper: it lies beside the module.
bool isGenerated(const std::filesystem::path& file, const SourceBuild& build);

/// Under the source's folder or an include path, unlike the compiler's and the system's headers.
bool isUsersFile(const std::filesystem::path& file, const SourceBuild& build);

/// Nothing if it is gone, or too large to show.
std::optional<std::string> textOfFile(const std::filesystem::path& file);

} // namespace tw
