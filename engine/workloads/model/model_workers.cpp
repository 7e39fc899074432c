#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/workers/programs.h"

namespace tw {
namespace {

/// There is no time limit: the code is our own, a large model may take any time, and the user can cancel.
std::string ask(std::string_view program, const std::string& request, const ModelChoice& choice) {
    BlockingWorker worker(findProgram(program), {});
    worker.send(FrameKind::Request, request);
    std::optional<Frame> frame = worker.receive([&] { return choice.cancelled && choice.cancelled(); });
    requireStillWanted(choice);
    if (!frame) {
        throw WorkError("worker_failed", std::string(trimmed(concat(program, ' ', worker.death(),
                                                                    " over the whole model.\n", worker.takeLog()))));
    }
    return std::move(frame->payload);
}

void requireOk(Status status, const std::string& code, const std::string& message) {
    if (status == Status::OutOfMemory) {
        throw WorkError("out_of_memory", "The model needs more memory than is free; use smaller inputs.");
    }
    if (status == Status::InvalidConfig) {
        throw InputError(code, message);
    }
    if (status != Status::Ok) {
        throw WorkError(code, message);
    }
}

} // namespace

BuiltModel buildInWorker(BuildModel request, const ModelChoice& choice) {
    const WorkFolder folder;
    request.workFolder = folder.path();
    const BuildReply reply = decodeBuildReply(ask(builderProgramName, encode(request), choice));
    requireOk(reply.outcome.status, reply.errorCode, reply.outcome.log);
    return reply.model;
}

TimedModels timeInWorker(const TimeModels& request, const ModelChoice& choice) {
    auto reply = std::get<TimedModels>(decodeRunReply(ask(runnerProgramName, encode(request), choice)));
    const Outcome& outcome = reply.outcome;
    const std::string_view blame = outcome.status == Status::WrongResult ? " That is a bug in Tunewright." : "";
    requireOk(outcome.status, "worker_failed",
              std::string(
                  trimmed(concat("The whole model could not be timed. ", outcome.message, blame, "\n", outcome.log))));
    return reply;
}

void requireStillWanted(const ModelChoice& choice) {
    if (choice.cancelled && choice.cancelled()) {
        throw WorkError("cancelled", "Cancelled.");
    }
}

} // namespace tw
