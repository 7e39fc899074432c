#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/trial.h"

#include <filesystem>
#include <string>
#include <vector>

// Building the user's own sources. These wait for tools without a limit: call them in a builder, whose parent has one.
namespace tw {

struct SourceBuilt {
    /// A failure has the diagnostics as its log. The command and the source are among the facts either way.
    Outcome outcome;
    /// Every file that the sources included, other than the system's headers. Absolute and sorted.
    std::vector<std::filesystem::path> headers;
    double seconds = 0;
};

/// Writes the module, and sees that it exports what it must. Nothing else is left behind.
SourceBuilt buildSources(const BuildFunction& function, const SourceBuild& build);

enum class SourceListing { Ir, Assembly };

/// The first source as LLVM IR or assembly. `build.module` only says where scratch files may go.
/// Throws WorkError with the reason if the compiler cannot give it.
std::string listSource(const BuildFunction& function, const SourceBuild& build, SourceListing listing);

} // namespace tw
