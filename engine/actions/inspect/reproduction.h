#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/trial.h"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A folder that builds and checks one trial with nothing but a C compiler.
namespace tw {

/// Paths within the folder, with forward slashes, and their bytes.
using FolderContents = std::map<std::string, std::string>;

/// An argument with its data.
struct ReproducedArgument {
    Argument argument;
    /// Empty for an output.
    std::string initial;
    /// Empty if the reference program is to compute it.
    std::string expected;
};

/// Everything but the code.
struct ReproducedCall {
    Trial trial;
    std::string taskSpec;
    std::vector<ReproducedArgument> arguments;
    double rtol = 1e-4;
    std::optional<double> atol;
    double limitSeconds = 10;
    std::int64_t memoryLimitBytes = 0;
};

/// The user's kernel. Each build's one source is a wrapper that includes TW_SOURCE and defines tw_call.
struct ReproducedSource {
    std::filesystem::path file;
    std::vector<std::filesystem::path> headers;
    SourceBuild candidate;
    std::optional<SourceBuild> reference;
    /// Without a command, the folder uses the system's compiler.
    Compiler compiler;
};

/// A built-in operator, whose arguments are its inputs, its constants and its output, in that order.
struct ReproducedOperator {
    std::string symbol;
    std::size_t inputs = 0;
    std::string object;
    std::string ir;
    std::string assembly;
};

FolderContents reproductionOf(const ReproducedCall& call, const ReproducedSource& source);
FolderContents reproductionOf(const ReproducedCall& call, const ReproducedOperator& kernel);

} // namespace tw
