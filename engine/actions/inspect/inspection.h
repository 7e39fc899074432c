#pragma once

#include "engine/actions/inspect/assembly/assembly.h"
#include "engine/study/study.h"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// The code behind a trial. These calls wait: keep them off the window's thread.
namespace tw {

enum class CodeView { Source, Loops, Ir, Assembly };

struct InspectionOptions {
    /// Empty for the user's default settings file.
    std::filesystem::path settingsFile;
    /// Called while waiting for a tuner on this machine to finish a timing. It may throw Interrupted.
    std::function<void()> watcher = [] {};
};

struct CodeListing {
    std::string text;
    /// The file that a source was read from.
    std::string file;
    /// Why it may not be the very code of the trial; empty if it is.
    std::string caveat;
};

/// The source starts no program. The other views start a builder and, for an own kernel, its compiler.
/// Throws Error with the reason if the trial has no such view.
CodeListing codeOfTrial(const Study& study, std::int64_t trial, CodeView view, const InspectionOptions& options = {});

struct TrialAssembly {
    std::int64_t trial = 0;
    Assembly code;
    /// The text of each of its files. Lines are tied only to those that have one.
    std::vector<std::string> sources;
    /// As in CodeListing.
    std::string caveat;
};

/// As codeOfTrial, with the hot loop, the counts and the source of each line.
TrialAssembly assemblyOfTrial(const Study& study, std::int64_t trial, const InspectionOptions& options = {});

/// A file that a diagnostic names, such as a header, as it is now. Throws InputError.
CodeListing codeOfFile(const std::filesystem::path& file);

/// Writes a folder in which the trial can be built and checked without Tunewright, and returns its files.
/// Throws InputError if the folder exists and holds anything.
std::vector<std::filesystem::path> saveReproduction(const Study& study, std::int64_t trial,
                                                    const std::filesystem::path& folder,
                                                    const InspectionOptions& options = {});

} // namespace tw
