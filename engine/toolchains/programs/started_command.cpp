#include "engine/toolchains/programs/started_command.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"

#include <map>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// This process's folder and environment, for as long as a child takes to inherit them.
class Surroundings {
public:
    Surroundings(const fs::path& folder, const NamedTexts& environment) {
        std::error_code gone;
        before_ = fs::current_path(gone);
        fs::current_path(folder);
        for (const auto& [name, value] : environment) {
            replaced_.try_emplace(name, environmentVariable(name));
            setEnvironmentVariable(name, value);
        }
    }
    Surroundings(const Surroundings&) = delete;
    Surroundings& operator=(const Surroundings&) = delete;

    ~Surroundings() {
        std::error_code gone;
        fs::current_path(before_, gone);
        for (const auto& [name, value] : replaced_) {
            setEnvironmentVariable(name, value);
        }
    }

private:
    fs::path before_;
    std::map<std::string, std::optional<std::string>> replaced_;
};

fs::path programNamed(const std::string& name, const ProgramCommands& program, const CommandRole& role) {
    const fs::path given = pathFromText(name);
    const fs::path nearby = (program.folder / given).lexically_normal();
    if (fs::path found = findTool(given.has_parent_path() ? pathText(nearby) : name, program.environment);
        !found.empty()) {
        return found;
    }
    std::error_code absent;
    const bool isThere = fs::is_regular_file(nearby, absent) || !findTool(pathText(nearby)).empty();
    const std::string cause =
        given.has_parent_path()
            ? concat("'", nearby,
                     isThere ? "' may not be run; make it executable, or name its interpreter first."
                             : "' does not exist; check the path, which starts from the kernel file's folder.")
            : concat("'", name, "' is not on the PATH; ",
                     isThere ? concat("write ./", name, " for the one beside the kernel file.")
                             : "install it, or give its path.");
    throw ProgramFailure{Outcome{role.failure, role.phase, concat(role.subject, " cannot be started: ", cause)}};
}

/// No quoting is safe: cmd.exe reads a value again wherever the file uses it.
void requireFitForCmd(const Words& command, const ProgramCommands& program) {
    const auto refuse = [&](const std::string& subject, char letter) {
        throw ProgramFailure{
            Outcome{Status::InvalidConfig, Phase::Schedule,
                    concat(subject, " holds ", letter == '\n' ? "a line break" : concat(letter),
                           ", which cmd.exe would take for code in the batch file ",
                           pathFromText(command.front()).filename(), "; change it, or start the program directly.")}};
    };
    for (const auto& [knob, value] : program.knobValues) {
        if (const std::size_t at = value.find_first_of("\"%!^&|<>()"); at != std::string::npos) {
            refuse(concat("The value of ", knob), value[at]);
        }
    }
    for (const std::string& word : command) {
        if (const std::size_t at = word.find_first_of("\"%\n"); at != std::string::npos) {
            refuse(concat("The argument '", word, "'"), word[at]);
        }
    }
}

} // namespace

StartedCommand::StartedCommand(const Words& command, const ProgramCommands& program, const CommandRole& role)
    : role_(role) {
    const fs::path file = programNamed(command.front(), program, role);
    if (isBatchFile(file)) {
        requireFitForCmd(command, program);
    }
    try {
        const Surroundings surroundings(program.folder, environmentFor(file, program.environment));
        startedAt_ = awakeSeconds();
        process_.emplace(file, Words(command.begin() + 1, command.end()));
    } catch (const std::runtime_error& error) {
        throw ProgramFailure{Outcome{role.failure, role.phase, validText(error.what())}};
    }
}

std::optional<double> StartedCommand::await(double limitSeconds,
                                            const std::function<void(const ChildProcess::Output&)>& take) {
    process_->closeInput();
    for (Deadline deadline(limitSeconds); !deadline.expired();) {
        const ChildProcess::Output output = process_->read(Deadline::pollSeconds);
        const double seconds = awakeSeconds() - startedAt_;
        take(output);
        if (output.exited) {
            if (const ExitStatus status = process_->finish(); status.crashed || status.code != 0) {
                throw death();
            }
            return seconds;
        }
    }
    return std::nullopt;
}

ProgramFailure StartedCommand::death(std::string_view when) {
    const ExitStatus status = process_->finish();
    Outcome outcome{role_.failure, role_.phase, concat(role_.subject, " ", textOf(status), when, ".")};
    status.crashed ? setFact(outcome, fact::signal, signalNameOf(status))
                   : setFact(outcome, fact::exitStatus, concat(status.code));
    if (wasEndedFromOutside(status)) {
        setFact(outcome, fact::endedBy, "outside");
    }
    return {outcome};
}

std::optional<double> runCommand(const Words& command, const ProgramCommands& program, const CommandRole& role,
                                 double limitSeconds, Transcript& transcript) {
    return StartedCommand(command, program, role).await(limitSeconds, [&](const ChildProcess::Output& output) {
        transcript.add(output.standardOutput + output.standardError);
    });
}

} // namespace tw
