#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/build_messages.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A kind's part of a folder that builds and checks one trial with nothing but a C compiler.
namespace tw {

/// Paths within the folder, with forward slashes, and their bytes.
using FolderContents = std::map<std::string, std::string>;

struct ReproductionRequest {
    Trial trial;
    /// The trial's own, with its build function if this machine has that.
    BuildModule build;
    /// Throws WorkError unless the builder succeeds.
    std::function<BuildReply(const BuildRequest&)> askBuilder;
};

struct ReproducedArgument {
    Argument argument;
    /// Empty for an output.
    std::string initial;
    /// Empty if the reference program is to compute it.
    std::string expected;
};

/// The driver with one more C or C++ file, which defines tw_call.
struct ReproducedProgram {
    /// Relative to the folder, as are the include paths that lie in it.
    std::string file;
    std::vector<std::string> flags;
    std::vector<std::string> includePaths;
    /// Objects and libraries.
    std::vector<std::string> linked;
};

struct Reproduction {
    std::vector<ReproducedArgument> arguments;
    double rtol = 0;
    std::optional<double> atol;
    std::int64_t memoryLimitBytes = 0;

    /// Empty for the system's.
    std::vector<std::string> compiler;
    ReproducedProgram candidate;
    /// No file if the arguments hold the right results already.
    ReproducedProgram reference;
    FolderContents code;
    /// For the README: where the kernel is.
    std::string guide;
};

} // namespace tw
