#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/trial/messages/frame.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/errands.h"

#include <cmath>

namespace tw {
namespace {

std::function<void()> watcherOf(const ModelChoice& choice) {
    return [&] {
        if (choice.cancelled && choice.cancelled()) {
            throw WorkError("cancelled", "Cancelled.");
        }
    };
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

void requireTimed(const Outcome& outcome) {
    const std::string_view blame = outcome.status == Status::WrongResult ? " That is a bug in Tunewright." : "";
    requireOk(outcome.status, "worker_failed",
              std::string(
                  trimmed(concat("The whole model could not be timed. ", outcome.message, blame, "\n", outcome.log))));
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
    // The code is our own, a large model may take any time, and the user can cancel.
    const BuildReply reply = buildNow(request, HUGE_VAL, localBuilder(), watcherOf(choice));
    if (const Outcome& outcome = reply.outcome; reply.errorCode.empty()) {
        requireOk(outcome.status, "worker_failed", std::string(trimmed(concat(outcome.message, "\n", outcome.log))));
    } else {
        requireOk(outcome.status, reply.errorCode, outcome.log);
    }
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
    const std::unique_ptr<Bench> bench = makeBench({.noticed = onStage});
    Errands errands(*bench, watcherOf(choice));
    const auto awaitTurn = [&](MachineUse use) {
        if (!bench->takeTurn(use)) {
            onStage("Waiting for another tuner on this machine");
            errands.takeTurn(use);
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
    awaitTurn(MachineUse::Timing);
    onStage("Measuring");
    whole.timed = errands.measure(std::move(timing));
    requireTimed(whole.timed.outcome);
    return whole;
}

} // namespace tw
