#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/machine_lock.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/workers/programs.h"

#include <thread>

namespace tw {
namespace {

void requireStillWanted(const ModelChoice& choice) {
    if (choice.cancelled && choice.cancelled()) {
        throw WorkError("cancelled", "Cancelled.");
    }
}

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

TimedModels timeInWorker(const TimeModels& request, const ModelChoice& choice) {
    auto reply = std::get<TimedModels>(decodeRunReply(ask(runnerProgramName, encode(request), choice)));
    const Outcome& outcome = reply.outcome;
    const std::string_view blame = outcome.status == Status::WrongResult ? " That is a bug in Tunewright." : "";
    requireOk(outcome.status, "worker_failed",
              std::string(
                  trimmed(concat("The whole model could not be timed. ", outcome.message, blame, "\n", outcome.log))));
    return reply;
}

/// They travel to the runner, or back, in one message.
void requireRoomFor(const std::vector<TensorInfo>& tensors, std::int64_t copies) {
    constexpr auto room = static_cast<std::int64_t>(maxPayloadBytes / 8 * 7);
    std::int64_t bytes = 0;
    for (const TensorInfo& tensor : tensors) {
        bytes += tensor.elements() * std::int64_t{sizeof(float)};
        if (bytes > room / copies) {
            throw InputError("too_large", concat("With '", tensor.name, "', the model's tensors take more than the ",
                                                 (room / copies) >> 20,
                                                 " MiB that can be evaluated. Use smaller "
                                                 "inputs, or export the model and time its library."));
        }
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

void requireRoomToTime(const TunedModel& model) {
    requireRoomFor(model.program.inputs, 1);
    requireRoomFor(model.program.outputs, 2);
}

WholeTiming timeWhole(const TunedModel& model, const ModelChoice& choice, std::vector<std::vector<float>> inputs,
                      double seconds, const std::function<void(const std::string& stage)>& onStage) {
    TimeModels timing{.name = "model", .steps = std::ssize(model.program.steps), .threads = model.threads};
    timing.seconds = seconds;
    timing.inputs = std::move(inputs);
    timing.outputFloats = transformed(model.program.outputs, &TensorInfo::elements);

    const WorkFolder folder;
    MachineLock lock;
    const auto awaitTurn = [&](MachineUse use) {
        for (bool told = false; !lock.tryAcquire(use); told = true) {
            if (!told) {
                onStage("Waiting for another tuner on this machine");
            }
            requireStillWanted(choice);
            std::this_thread::sleep_for(std::chrono::duration<double>(Deadline::pollSeconds));
        }
        for (const std::string& tuner : lock.passedOver()) {
            onStage(concat("Another tuner (", tuner, ") is suspended, so this one does not wait for it"));
        }
    };
    const auto build = [&](const std::string& label, ModelKernel TunedTask::* kernel) {
        BuildModel request = model.buildWith(kernel);
        request.name = timing.name;
        request.exportsSteps = true;
        request.sharedLibrary = folder.path() / concat(label, sharedLibrarySuffix(model.target.os));
        request.weights = folder.path() / concat(label, ".weights");
        timing.builds.push_back({request.sharedLibrary, request.weights});
        return buildInWorker(request, choice);
    };
    awaitTurn(MachineUse::Building);
    onStage("Compiling the model with its baselines");
    build("baseline", &TunedTask::baseline);
    onStage("Compiling the tuned model");
    WholeTiming whole{build("tuned", &TunedTask::tuned)};
    do {
        awaitTurn(MachineUse::Timing);
        onStage("Measuring");
        whole.timed = timeInWorker(timing, choice);
    } while (lock.wasDisturbed());
    return whole;
}

} // namespace tw
