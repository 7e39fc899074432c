#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/workers/programs.h"

namespace tw {
namespace {

/// There is no time limit: the code is our own, a large model may take any time, and the user can cancel.
template <typename Reply, typename Request>
Reply ask(std::string_view program, const Request& request, const ModelChoice& choice) {
    BlockingWorker worker(findProgram(program), {std::string(modelWorkerFlag)});
    worker.send(FrameKind::Request, encodeModelMessage(request));
    const std::optional<Frame> frame = worker.receive([&] { return choice.cancelled && choice.cancelled(); });
    requireStillWanted(choice);
    if (!frame) {
        throw WorkError("worker_failed", std::string(trimmed(concat(program, ' ', worker.death(),
                                                                    " over the whole model.\n", worker.takeLog()))));
    }
    auto reply = decodeModelMessage<Reply>(frame->payload);
    if (reply.failure) {
        reply.failure->raise();
    }
    return reply;
}

} // namespace

BuiltModel buildInWorker(BuildModel request, const ModelChoice& choice) {
    const WorkFolder folder;
    request.workFolder = folder.path();
    return ask<BuiltModel>(builderProgramName, request, choice);
}

TimedModels timeInWorker(const TimeModels& request, const ModelChoice& choice) {
    return ask<TimedModels>(runnerProgramName, request, choice);
}

void requireStillWanted(const ModelChoice& choice) {
    if (choice.cancelled && choice.cancelled()) {
        throw WorkError("cancelled", "Cancelled.");
    }
}

} // namespace tw
