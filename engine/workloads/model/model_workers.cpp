#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/compiler/program/call_sizes.h"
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

std::int64_t bytesAt(const network::ModelTensor& tensor, const graph::Integers& sizes) {
    return static_cast<std::int64_t>(typeAt(tensor, sizes).elements() * bytesOf(tensor.type));
}

void requireRan(const TunedModel& model, const graph::Integers& sizes, int status) {
    if (status == IndexOutOfRange) {
        throw InputError("bad_index",
                         concat("With these inputs", sizes.empty() ? "" : " and " + sizesText(model.program, sizes),
                                ", an index lies outside its table, or an integer is divided by zero; give inputs that "
                                "the model takes."));
    }
}

/// They travel to the runner, or back, in one message.
void requireRoomFor(const std::vector<network::ModelTensor>& tensors, const graph::Integers& sizes,
                    std::int64_t copies) {
    constexpr auto room = static_cast<std::int64_t>(maxPayloadBytes / 8 * 7);
    std::int64_t bytes = 0;
    for (const network::ModelTensor& tensor : tensors) {
        bytes += bytesAt(tensor, sizes);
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

void requireRoomToTime(const TunedModel& model, const graph::Integers& sizes) {
    requireRoomFor(model.program.inputs, sizes, 1);
    requireRoomFor(model.program.outputs, sizes, 2);
}

WholeTiming timeWhole(const TunedModel& model, const ModelChoice& choice, const graph::Integers& sizes,
                      std::vector<std::string> inputs, double seconds,
                      const std::function<void(const std::string& stage)>& onStage) {
    TimeModels timing{.name = "model", .steps = std::ssize(model.program.steps), .threads = model.threads};
    timing.seconds = seconds;
    timing.inputs = std::move(inputs);
    timing.outputBytes = transformed(model.program.outputs, [&](const auto& output) { return bytesAt(output, sizes); });
    timing.sizes = sizes;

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
    requireRan(model, sizes, whole.timed.status);
    return whole;
}

} // namespace tw
