#pragma once

#include "engine/toolchains/programs/started_command.h"

#include <QtGlobal>

#include <map>
#include <set>

// What lies outside {dir} is shared by all configs, so none may be judged by what another has left there.
namespace tw {

/// The files outside the module that some words name, each with its date in milliseconds, or none if it is absent.
using FileDates = std::map<std::filesystem::path, std::optional<qint64>>;
FileDates datesOfSharedFiles(const Words& words, const ProgramCommands& program, const std::filesystem::path& module);

/// Whether a build that began then, and found those dates, may have written a file that the run names.
bool mayHaveBuiltSharedFile(const ProgramCommands& program, const std::filesystem::path& module,
                            const FileDates& before, qint64 startedAt);

/// The outputs that a check compares or names. They are not ours to delete, so their dates tell if they are new.
class SharedOutputs {
public:
    void beforeRun(const ProgramCommands& program, const std::filesystem::path& module);
    /// Throws ProgramFailure if the run has left alone the file to compare, or one that an earlier run wrote.
    void afterRun(const ProgramCommands& program, const std::filesystem::path& module);

private:
    std::set<std::filesystem::path> outputs_;
    FileDates before_;
};

/// Knows whose build a program's folder holds, whichever process has built there.
class InPlaceBuilds {
public:
    bool holds(const ProgramCommands& program) const;
    /// Throws ProgramFailure, also if a build with other arguments has changed nothing.
    Outcome build(const ProgramCommands& program, const std::filesystem::path& module, double limitSeconds);

    /// For whoever else has built there.
    static void disown(const ProgramCommands& program);

private:
    std::optional<std::pair<Words, NamedTexts>> held_;
    std::string token_;
    /// Of the last build that succeeded, without its {dir}.
    std::optional<QString> arguments_;
};

} // namespace tw
