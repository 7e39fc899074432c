#pragma once

#include "engine/toolchains/programs/started_command.h"

namespace tw {

/// From the JSON of an answer. Throws ProgramFailure if it is a failure, or has no score.
double scoreInAnswer(std::string_view answer);

/// A `serve` command, which stays alive from one measurement to the next.
class ProgramServer {
public:
    /// Starts it unless it is alive with this very command and environment. True if it did. Throws ProgramFailure.
    bool start(const ProgramCommands& program);

    /// The score, or nothing if the limit passed. Throws ProgramFailure. After a crash or an overrun, the program and
    /// all that it started are gone.
    std::optional<double> ask(const std::string& question, double limitSeconds, Transcript& transcript);

    void stop() { started_.reset(); }

private:
    std::optional<StartedCommand> started_;
    Words command_;
    NamedTexts environment_;
    LineCutter lines_;
};

} // namespace tw
