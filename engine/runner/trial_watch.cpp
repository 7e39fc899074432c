#include "engine/runner/trial_watch.h"

#include "engine/runner/sampling.h"
#include "engine/trial/messages/bounded_log.h"

#include <cmath>

namespace tw {

void TrialWatch::note(const Note& note) {
    constexpr double growingSeconds = 0.5;
    if (const auto* step = std::get_if<NextStep>(&note)) {
        advance(*step);
    } else if (const auto* growing = std::get_if<Growing>(&note)) {
        growing_.emplace(growingSeconds);
        grownMegabytes_ = growing->megabytes;
    } else if (const auto* words = std::get_if<LastWords>(&note)) {
        lastWords_ = *words;
    }
}

void TrialWatch::advance(const NextStep& step) {
    const bool restart = !step_ || step_->reference || step.reference || step.redrawn || terms_.timeoutPerStep;
    step_ = step;
    if (restart) {
        limit_ = Deadline(limitSeconds());
    }
    // A GPU's first call comes with copies and the driver's last compiling, of which its best time knows nothing.
    const bool isOnGpu = terms_.call && terms_.call->gpu;
    const bool firstCall = step.phase == Phase::Check && !step.reference && terms_.bestSeconds && !isOnGpu;
    cutOff_ = Deadline(firstCall ? cutOffSeconds(*terms_.bestSeconds) : HUGE_VAL);
    growing_.reset();
}

double TrialWatch::limitSeconds() const {
    return inReference() ? referenceLimitSeconds(*terms_.call, terms_.timeoutSeconds) : terms_.timeoutSeconds;
}

bool TrialWatch::expired() {
    if (limit_.expired()) {
        return true;
    }
    // One that allocates without end is not merely slow, and will soon meet its memory limit.
    cutShort_ = cutOff_.expired() && !isGrowing();
    return cutShort_;
}

Refusal TrialWatch::stillGrowing(std::string_view when) const {
    return {Status::OutOfMemory, concat("The kernel had allocated ", grownMegabytes_,
                                        " MB and was still allocating when ", when, "; free what it allocates.")};
}

Refusal TrialWatch::timeout() {
    if (isGrowing()) {
        return stillGrowing("its time ran out");
    }
    if (!cutShort_) {
        return {Status::RunTimeout, concat("The kernel took longer than its limit of ", limitSeconds(),
                                           " s; raise it with --run-timeout.")};
    }
    return {Status::RunTimeout, concat("The kernel was cut short: one call took over ",
                                       std::llround(std::floor(cutOffSeconds(*terms_.bestSeconds))),
                                       " s, far longer than the best kernel's.")};
}

Refusal TrialWatch::death(const std::string& words, const std::optional<ExitStatus>& status) {
    const std::string signal = status ? signalNameOf(*status) : "";
    if (signal == "SIGKILL" && isGrowing()) {
        return stillGrowing("the system ended it");
    }
    std::string function = lastWords_.function;
    if (function.empty() && terms_.call && step_ && step_->phase != Phase::Load && !inReference()) {
        function = terms_.call->entry;
    }
    const bool isCompiling = step_ && step_->phase == Phase::Compile;
    Refusal refusal{Status::Crash, concat(isCompiling ? "The GPU's compiler " : "The kernel ", words,
                                          function.empty() ? "" : " in ", function, ".")};
    const auto add = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) {
            refusal.facts.emplace_back(name, validText(value));
        }
    };
    add(fact::signal, signal);
    add(fact::exitStatus, status && !status->crashed ? concat(status->code) : "");
    add(fact::endedBy, status && wasEndedFromOutside(*status) ? "outside" : "");
    add(fact::function, function);
    add(fact::address, lastWords_.address);
    refusal.facts.insert(refusal.facts.end(), lastWords_.stack.begin(), lastWords_.stack.end());
    return refusal;
}

RunReply TrialWatch::failure(const RunRequest& request, const Refusal& refusal) const {
    Outcome outcome{refusal.status, step_.value_or(NextStep{}).phase, validText(refusal.message), {}, refusal.facts};
    if (inReference() && factOf(outcome, noReferenceFact).empty()) {
        const std::string& function = terms_.call->referenceFunction;
        outcome.message.insert(
            0, concat("Nothing can be checked, since ",
                      function.empty() ? "the baseline, which is the reference," : "the reference " + function,
                      " failed. "));
        setFact(outcome, noReferenceFact, function.empty() ? terms_.call->entry : function);
    }
    if (step_ && step_->redrawn) {
        outcome.message += " That was with the seeded inputs redrawn.";
        setFact(outcome, drawFact, "1");
    }
    RunReply reply = failureReply(request, std::move(outcome));
    if (auto* measured = std::get_if<MeasureReply>(&reply)) {
        measured->cutShort = cutShort_ && refusal.status == Status::RunTimeout;
        measured->error = refusal.largest.error;
        measured->tolerance = refusal.largest.tolerance;
    } else if (auto* retimed = std::get_if<RetimeReply>(&reply); retimed != nullptr && step_ && !inReference()) {
        retimed->failedModule = step_->moduleIndex;
    }
    return reply;
}

} // namespace tw
