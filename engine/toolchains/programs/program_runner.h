#pragma once

#include "engine/toolchains/programs/program_build.h"
#include "engine/toolchains/programs/program_run.h"
#include "engine/toolchains/programs/shared_files.h"
#include "engine/trial/messages/run_messages.h"

#include <map>

namespace tw {

/// Checks and scores built programs, as the runner does kernels. It holds the deadlines itself.
class ProgramRunner {
public:
    MeasureReply measure(const MeasureRequest& request);
    RetimeReply retime(const RetimeRequest& request);

private:
    /// What both requests say.
    struct Terms {
        const ProgramScoring& scoring;
        const TimingOptions& timing;
        double limitSeconds;
        /// Nothing unless a run may be given up before its limit, for being far slower than the best.
        std::optional<double> cutOffSeconds;
    };

    /// One module within one request.
    struct Entrant {
        std::filesystem::path module;
        BuiltProgram built;
        /// What the first run printed, or the one that failed, and the times that the facts hold.
        Outcome outcome;
        int runs = 0;
        /// By the clock, without the start of a `serve` command.
        double spentSeconds = 0;
    };

    void prepare(const Terms& terms);
    /// A cost. This and the next throw ProgramFailure.
    double sample(Entrant& entrant, const Terms& terms);
    ProgramRun checkedRun(Entrant& entrant, const Terms& terms);
    void buildInPlace(Entrant& entrant, const Terms& terms);
    static bool wantsAnother(const Entrant& entrant, std::size_t samples, const MeasureRequest& request, bool isNew);
    bool isExact() const { return hasRepeated_ && !hasVaried_; }
    bool isSettled(const std::filesystem::path& module);

    std::string key_;
    ProgramServer server_;
    /// What its first answer took, when it was last started.
    std::optional<double> startSeconds_;
    std::optional<OutputDigest> rightOutput_;
    SharedOutputs sharedOutputs_;
    InPlaceBuilds inPlace_;
    /// The first few costs of each module.
    std::map<std::filesystem::path, std::vector<double>> costs_;
    bool hasRepeated_ = false;
    bool hasVaried_ = false;
};

/// A worker's whole main.
int serveProgramRuns();

} // namespace tw
