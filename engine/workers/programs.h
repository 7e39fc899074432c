#pragma once

#include <filesystem>
#include <string_view>

namespace tw {

inline constexpr std::string_view builderProgramName = "tunewright-builder";
inline constexpr std::string_view runnerProgramName = "tunewright-runner";

/// The program of that name beside the running one. Throws WorkError, naming the file and the remedy, if it is missing.
std::filesystem::path findProgram(std::string_view name);

} // namespace tw
