#pragma once

#include "engine/trial/build_function.h"

#include <string>
#include <vector>

// The build files of a reproduction. Each program is driver.c with one more C or C++ file.
namespace tw {

struct ReproducedProgram {
    /// Relative to the folder, as are the include paths that lie in it.
    std::string file;
    std::vector<std::string> flags;
    std::vector<std::string> includePaths;
    /// Objects and libraries.
    std::vector<std::string> linked;
};

struct ReproducedProject {
    /// Empty for the system's.
    std::vector<std::string> compiler;
    ReproducedProgram candidate;
    /// No file if data/ holds the right results already.
    ReproducedProgram reference;
};

/// run.sh, which builds and runs it.
std::string shellScriptOf(const ReproducedProject& project);

/// CMakeLists.txt, whose target "run" does the same.
std::string cmakeListsOf(const ReproducedProject& project);

} // namespace tw
