#pragma once

#include "engine/toolchains/tool_settings.h"

#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// What a build function is given.
enum class BuildInput { Operator, Source };

/// Finds the function and its tools, once before the first trial. An empty name means "default". It may start the
/// compiler to ask for its version. Throws InputError for an unknown name, WorkError with the remedy for a missing
/// tool. `compiler` is as SourceBuild has it.
BuildFunction resolveBuildFunction(const std::string& name, const ToolSettings& settings, BuildInput input,
                                   const Target& target, const std::string& compiler = {});

/// Changes when candidates would run in other surroundings.
std::string identityOf(const WorkerSetup& setup);

/// The shipped ones, then the user's, with no tool found yet.
std::vector<BuildFunction> buildFunctionsOf(const ToolSettings& settings);
std::vector<std::string> buildFunctionNames(const ToolSettings& settings);

/// "shared", "object" or "tar".
std::string_view nameOf(OutputFormat format);

} // namespace tw
