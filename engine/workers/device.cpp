#include "engine/workers/device.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/operator.h"
#include "engine/workers/programs.h"

#include <cmath>
#include <utility>

namespace tw {
namespace {

constexpr double graceSeconds = 30;

/// Enough for the reference and the random data on a very slow board.
double preparationSeconds(const std::string& spec) {
    try {
        return graceSeconds + static_cast<double>(flopOf(parseOperator(spec))) / 2e7;
    } catch (const InputError&) {
        // The runner will say what is wrong with it.
        return graceSeconds;
    }
}

/// An own kernel's reference may be called twice. A program has several limits, which its worker holds.
template <typename Request>
double preparationSecondsFor(const Request& request) {
    if (request.program) {
        return HUGE_VAL;
    }
    return request.call ? graceSeconds + (request.call->gpu ? 4 * secondsAfterGpuReset : 0) +
                              2 * referenceLimitSeconds(*request.call, request.timeoutSeconds)
                        : preparationSeconds(request.spec);
}

double secondsFor(const HelloRequest& /*request*/) {
    return graceSeconds;
}

double secondsFor(const PrepareRequest& request) {
    return preparationSeconds(request.spec);
}

double secondsFor(const MeasureRequest& request) {
    return preparationSecondsFor(request) + request.timeoutSeconds + request.timing.cooldownSeconds;
}

double secondsFor(const RetimeRequest& request) {
    const double turns = static_cast<double>(request.modules.size()) * (request.minRounds + 3);
    return preparationSecondsFor(request) + request.budgetSeconds + turns * request.timeoutSeconds +
           request.timing.cooldownSeconds;
}

double secondsFor(const PeakRequest& /*request*/) {
    return 2 * graceSeconds;
}

double secondsFor(const FindGpus& /*request*/) {
    return 2 * graceSeconds;
}

double secondsFor(const BuildOnGpu& request) {
    return graceSeconds + 2 * request.timeoutSeconds;
}

double secondsFor(const TimeModels& /*request*/) {
    return HUGE_VAL;
}

/// Throws WorkError if there is none.
RunReply replyTo(const RunRequest& request, const JobResult& result) {
    if (result.end != JobResult::End::Replied) {
        throw WorkError("runner_lost", concat("The runner ", result.death, "."));
    }
    RunReply reply = decodeRunReply(result.reply);
    if (reply.index() != request.index()) {
        throw WorkError("bad_message", "The runner answered another question than it was asked.");
    }
    return reply;
}

Outcome lossOf(const JobResult& result, const WorkError& error) {
    const Status status = result.end == JobResult::End::TimedOut ? Status::RunTimeout : Status::Crash;
    Outcome outcome{status, Phase::Load, error.what(), announcementsIn(result.log).rest};
    if (result.end == JobResult::End::Died) {
        setFact(outcome, fact::endedBy, "outside");
    }
    return outcome;
}

} // namespace

WorkerCommand localRunner() {
    return {findProgram(runnerProgramName)};
}

double patienceSeconds(const RunRequest& request) {
    return std::visit([](const auto& kind) { return secondsFor(kind); }, request);
}

// The runner outlives what kernels do, so its death is no candidate's fault.
Device::Device(FailureHandler onFailure, WorkerCommand runner, int runners)
    : pool_({.command = std::move(runner), .workers = runners, .triesTwice = true}, std::move(onFailure)) {}

void Device::submit(const RunRequest& request, std::function<void(RunReply)> done) {
    auto finish = [this, request, done = std::move(done)](const JobResult& result) {
        RunReply reply;
        try {
            reply = replyTo(request, result);
        } catch (const WorkError& error) {
            // A runner that cannot even say hello is of no use for any request.
            if (std::holds_alternative<HelloRequest>(request)) {
                pool_.fail(error);
                return;
            }
            reply = failureReply(request, lossOf(result, error));
        }
        done(std::move(reply));
    };
    pool_.submit(encode(request), patienceSeconds(request), std::move(finish));
}

} // namespace tw
