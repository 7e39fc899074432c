#pragma once

#include "engine/toolchains/programs/transcript.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/messages/program_messages.h"
#include "engine/trial/trial.h"

// Starting one of a program's commands. Only a worker may, since that changes its own folder and environment for a
// moment.
namespace tw {

/// Thrown for whatever makes a trial fail.
struct ProgramFailure {
    Outcome outcome;
    bool wasCutShort = false;
};

/// What a command is for, and so how it fails.
struct CommandRole {
    /// Starts a sentence, such as "The build".
    const char* subject;
    Phase phase;
    Status failure;
};

inline constexpr CommandRole buildRole{"The build", Phase::Compile, Status::BuildError};
inline constexpr CommandRole runRole{"The program", Phase::Time, Status::Crash};
inline constexpr CommandRole checkRole{"The check", Phase::Check, Status::WrongResult};

/// A command that has been started. It ends with this object, and so does all that it started.
class StartedCommand {
public:
    /// Throws ProgramFailure, as do the others.
    StartedCommand(const Words& command, const ProgramCommands& program, const CommandRole& role);

    ChildProcess& process() { return *process_; }

    /// Reads until the command exits, and requires a status of 0. Returns the seconds since its start, or nothing if it
    /// was still running after the limit.
    std::optional<double> await(double limitSeconds, const std::function<void(const ChildProcess::Output&)>& take);

    /// For a command that has exited. `when` ends the sentence.
    ProgramFailure death(std::string_view when = {});

private:
    CommandRole role_;
    double startedAt_ = 0;
    std::optional<ChildProcess> process_;
};

/// Both streams go to the transcript.
std::optional<double> runCommand(const Words& command, const ProgramCommands& program, const CommandRole& role,
                                 double limitSeconds, Transcript& transcript);

} // namespace tw
