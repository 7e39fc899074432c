#pragma once

#include "engine/toolchains/tool_settings.h"

#include <string>
#include <vector>

namespace tw {

struct BuildFunctionReport {
    std::string name;
    OutputFormat output = OutputFormat::SharedLibrary;
    bool usable = false;
    /// The tool that it uses, or what to install.
    std::string message;
};

/// Looks for each build function's tools, and has each compiler that Tunewright drives build a small C file.
std::vector<BuildFunctionReport> surveyBuildFunctions(const ToolSettings& settings, const Target& target);

} // namespace tw
