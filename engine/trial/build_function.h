#pragma once

#include "engine/trial/target.h"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

// How modules are made and workers are prepared, as plain data that can be sent to another process.
namespace tw {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct Compiler {
    enum class Dialect { Gnu, Msvc };

    /// The program and the arguments that always follow it. Empty if there is no compiler.
    std::vector<std::string> command;
    Dialect dialect = Dialect::Gnu;
    /// Its own words for its version, such as "Apple clang version 15.0.0".
    std::string version;
    /// The system that it builds for, such as "x86_64-pc-linux-gnu".
    std::string triple;
    /// What it needs in order to run, such as MSVC's INCLUDE and LIB.
    NamedTexts environment;
};

/// What a build function writes. All but a shared library are linked by Tunewright before loading.
enum class OutputFormat { SharedLibrary, Object, Tar };

/// A build function with its tools found. As constructed, it is `default` for a built-in operator.
struct BuildFunction {
    std::string name = "default";
    OutputFormat output = OutputFormat::SharedLibrary;
    /// The user's own arguments, with placeholders. Empty for the functions that Tunewright ships.
    std::vector<std::string> command;
    Compiler compiler;
    /// The worker initialiser's, for every tool that a build starts.
    NamedTexts environment;
    /// Changes when the same source may give other code: the function, its command and its tool's version.
    /// Readable, and empty where Tunewright's own generator and linker do all the work.
    std::string identity;
    /// The BLAS library that it can link a built-in operator with; empty for none.
    std::string blas;
};

/// C or C++ files, told apart by their suffixes, to be built into one module. Paths are absolute.
struct SourceBuild {
    std::vector<std::filesystem::path> sources;
    NamedTexts macros;
    /// They follow the default flags, which they therefore override.
    std::vector<std::string> flags;
    std::vector<std::filesystem::path> includePaths;
    std::vector<std::filesystem::path> libraryPaths;
    /// Names such as "m", or paths of files.
    std::vector<std::string> libraries;
    /// The functions that the module must export, the entry first.
    std::vector<std::string> exports;
    Target target;
    std::filesystem::path module;
    /// The user's file, where the sources only wrap it.
    std::filesystem::path wrapped;
    /// A name or a path, if the kernel asks for a compiler of its own.
    std::string compiler;
    /// All beside the module that a result depends on. It goes into fact::code.
    std::string surroundings;

    /// The file that a failure shows, and beside which tools are started.
    const std::filesystem::path& mainSource() const { return wrapped.empty() ? sources.front() : wrapped; }
};

/// What is done on the device before any candidate runs there.
struct WorkerSetup {
    /// Set before the process that loads modules starts.
    NamedTexts environment;
    /// Loaded into that process in this order, where modules can see their symbols.
    std::vector<std::string> libraries;
    /// A command that is run before each module is loaded; {module} stands for its path.
    std::vector<std::string> preLoad;
    bool operator==(const WorkerSetup&) const = default;
};

} // namespace tw
