#pragma once

#include "engine/toolchains/programs/output_digest.h"
#include "engine/toolchains/programs/server.h"

namespace tw {

/// One run of one config.
struct ProgramRun {
    /// In the program's unit, or the wall time.
    double score = 0;
    double seconds = 0;
    /// A `serve` command had to be started, which `seconds` includes.
    bool hadToStart = false;
    /// If it must equal the baseline's.
    OutputDigest output;
};

/// Nothing if the limit passed. Throws ProgramFailure.
std::optional<ProgramRun> runProgramOnce(const ProgramCommands& program, const ProgramScoring& scoring,
                                         double limitSeconds, ProgramServer& server, Transcript& transcript);

} // namespace tw
