#pragma once

#include "engine/toolchains/programs/started_command.h"
#include "engine/trial/messages/build_messages.h"

namespace tw {

/// Makes the module's folder, fills it from the templates and runs the build. The parent holds the deadline.
BuildReply buildProgram(const ProgramCommands& program, const std::filesystem::path& module);

/// Gives its log and its time. Throws ProgramFailure, with the source of the first error.
Outcome runBuild(const ProgramCommands& program, double limitSeconds);

/// What a builder leaves beside the module for the worker that runs it.
struct BuiltProgram {
    ProgramCommands commands;
    /// All that the module held after the build, in order.
    std::vector<std::string> contents;

    /// Throws ProgramFailure.
    static BuiltProgram of(const std::filesystem::path& module);

    /// Removes what earlier runs have added to the module, so that none can pass with another's output.
    void restore(const std::filesystem::path& module) const;
};

void removeProgramModule(const std::filesystem::path& module);

} // namespace tw
