#pragma once

#include "engine/trial/target.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tw {

/// An own kernel's module, and what else a study keeps with it.
struct RebuiltKernel {
    std::string code;
    /// See compileFact.
    std::string compileCommand;
    std::vector<std::string> notices;
};

struct LibraryExportOptions {
    std::filesystem::path study;
    /// Made if it is missing. Files in it that are no part of this export are left alone.
    std::filesystem::path folder;
    /// Names the files and starts each symbol.
    std::string name = "kernels";
    /// Task ids. Empty for every task that has a correct trial.
    std::vector<std::string> tasks;
    /// Whose winners to take where the study has several thread counts. By default, the latest run's.
    std::optional<int> threads;
    /// By default, the one that the winners were timed on.
    std::optional<Target> target;
    /// The builder program. By default, the one beside this program.
    std::filesystem::path builder;
    /// Builds and checks an own kernel's trial whose code the study lacks. Without it, such a trial is refused.
    std::function<RebuiltKernel(std::int64_t trial)> rebuild;
};

struct ExportedKernel {
    std::string task;
    /// The start of its functions' names.
    std::string prefix;
    /// The trial whose config it has; nothing for another instruction set's baseline.
    std::optional<std::int64_t> trial;
    bool baseline = false;
    /// Whether this very code was checked and timed.
    bool timed = true;
};

struct ExportedLibrary {
    Target target;
    int threads = 1;
    std::vector<ExportedKernel> kernels;
    /// Absolute.
    std::vector<std::filesystem::path> files;
    /// What the user should hear of, such as a task that was left out.
    std::vector<std::string> notices;
};

/// Throws InputError unless the name suits C symbols, and files on every system.
void validateLibraryName(const std::string& name);

/// A valid name that resembles the text, such as a study's file name.
std::string libraryNameFrom(const std::string& text);

/// Writes the study's winners as a library with a C header, and records that in the study. If it throws InputError or
/// WorkError, the folder is as it was. It blocks, and has its own connection and builder, so any thread may call it.
ExportedLibrary exportLibrary(const LibraryExportOptions& options);

} // namespace tw
