#pragma once

#include "engine/base/platform/clock.h"
#include "engine/base/platform/process.h"
#include "engine/runner/notes.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/operator.h"

#include <cmath>

namespace tw {

/// What the supervisor needs to know of a request.
struct Terms {
    std::optional<Operator> op;
    double timeoutSeconds = HUGE_VAL;
    /// Whether the timeout starts again with each step.
    bool timeoutPerStep = false;
    std::optional<double> bestSeconds;
    double cooldownSeconds = 0;
    WorkerSetup setup;
    std::optional<KernelCall> call;
    bool loadsPeer = false;

    /// A GPU's code cannot harm the process, whose driver is slow to start.
    bool runsUsersCodeOnHost() const {
        return loadsPeer || (call && (!call->gpu || call->gpu->isCpu || call->isReferenceOnHost));
    }
};

/// Follows the child through one request, says when its time is up, and words its failure.
class TrialWatch {
public:
    explicit TrialWatch(const Terms& terms) : terms_(terms) {}

    void note(const Note& note);
    bool expired();

    Refusal timeout();
    /// `words` follow the child's name.
    Refusal death(const std::string& words, const std::optional<ExitStatus>& status);
    RunReply failure(const RunRequest& request, const Refusal& refusal) const;

    bool isDispensable() const { return step_ && step_->dispensable; }

private:
    void advance(const NextStep& step);
    bool inReference() const { return step_ && step_->reference && terms_.call; }
    double limitSeconds() const;
    bool isGrowing() { return growing_ && !growing_->expired(); }
    Refusal stillGrowing(std::string_view when) const;

    const Terms& terms_;
    std::optional<NextStep> step_;
    Deadline limit_{HUGE_VAL};
    Deadline cutOff_{HUGE_VAL};
    bool cutShort_ = false;
    /// Until when the kernel counts as still allocating.
    std::optional<Deadline> growing_;
    std::int64_t grownMegabytes_ = 0;
    LastWords lastWords_;
};

} // namespace tw
