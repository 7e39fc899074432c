#include "engine/workers/device.h"

#include "engine/task/operator.h"
#include "engine/task/text.h"
#include "engine/workers/programs.h"

#include <type_traits>

namespace tw {
namespace {

// The runner enforces a trial's limit itself. The limits here only catch a runner that has frozen.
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

/// Throws WorkError if there is none.
template <typename Reply>
Reply replyIn(const JobResult& result) {
    if (result.end != JobResult::End::Replied) {
        throw WorkError("runner_lost", concat("The runner ", result.death, "."));
    }
    RunReply reply = decodeRunReply(result.reply);
    if (!std::holds_alternative<Reply>(reply)) {
        throw WorkError("bad_message", "The runner answered another question than it was asked.");
    }
    return std::get<Reply>(std::move(reply));
}

} // namespace

WorkerCommand localRunner() {
    return {findProgram(runnerProgramName)};
}

Device::Device(FailureHandler onFailure, WorkerCommand runner)
    : onFailure_(onFailure), pool_({std::move(runner)}, std::move(onFailure)) {}

template <typename Reply>
JobId Device::send(const RunRequest& request, double timeoutSeconds, std::function<void(Reply)> done) {
    return pool_.submit(encode(request), timeoutSeconds, [this, done = std::move(done)](const JobResult& result) {
        Reply reply;
        try {
            reply = replyIn<Reply>(result);
        } catch (const WorkError& error) {
            if constexpr (!std::is_same_v<Reply, DeviceInfo>) {
                const Status status = result.end == JobResult::End::TimedOut ? Status::RunTimeout : Status::Crash;
                reply.outcome = {status, Phase::Load, error.what(), result.log};
            }
            // A runner that cannot even say hello is of no use for any request.
            if (std::is_same_v<Reply, DeviceInfo>) {
                pool_.cancelAll();
                if (const FailureHandler onFailure = onFailure_) {
                    onFailure(error);
                }
                return;
            }
        }
        done(std::move(reply));
    });
}

JobId Device::hello(std::function<void(DeviceInfo)> done) {
    return send(HelloRequest{}, graceSeconds, std::move(done));
}

JobId Device::prepare(const std::string& spec, std::function<void(PrepareReply)> done) {
    return send(PrepareRequest{spec}, preparationSeconds(spec), std::move(done));
}

JobId Device::measure(const MeasureRequest& request, std::function<void(MeasureReply)> done) {
    const double seconds = preparationSeconds(request.spec) + request.timeoutSeconds + request.timing.cooldownSeconds;
    return send(request, seconds, std::move(done));
}

JobId Device::retime(const RetimeRequest& request, std::function<void(RetimeReply)> done) {
    const double turns = static_cast<double>(request.modules.size()) * (request.minRounds + 3);
    const double seconds = preparationSeconds(request.spec) + request.budgetSeconds + turns * request.timeoutSeconds +
                           request.timing.cooldownSeconds;
    return send(request, seconds, std::move(done));
}

} // namespace tw
