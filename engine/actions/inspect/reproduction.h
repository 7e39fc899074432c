#pragma once

#include "engine/workloads/reproduction.h"

namespace tw {

/// Adds the driver, its data, the build files and a README to a kind's code.
FolderContents folderOf(const Reproduction& reproduction, const Trial& trial, const std::string& taskSpec,
                        double limitSeconds);

/// run.sh, which builds and runs it.
std::string shellScriptOf(const Reproduction& project);

/// CMakeLists.txt, whose target "run" does the same.
std::string cmakeListsOf(const Reproduction& project);

} // namespace tw
