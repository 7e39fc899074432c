#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/trial/messages/frame.h"
#include "engine/workers/build_pool.h"

#include <cmath>
#include <numeric>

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

BuiltModel buildWatched(BuildModelSets request, const std::function<void()>& watcher) {
    const WorkFolder folder;
    request.sets.front().workFolder = folder.path();
    // The code is our own, a large model may take any time, and the user can cancel.
    const BuildReply reply = buildNow(request, HUGE_VAL, localBuilder(), watcher);
    if (const Outcome& outcome = reply.outcome; reply.errorCode.empty()) {
        requireOk(outcome.status, "worker_failed", std::string(trimmed(concat(outcome.message, "\n", outcome.log))));
    } else {
        requireOk(outcome.status, reply.errorCode, outcome.log);
    }
    return reply.model;
}

constexpr const char* timedModelName = "model";

} // namespace

BuiltModel buildInWorker(BuildModelSets request, const ModelChoice& choice) {
    return buildWatched(std::move(request), watcherOf(choice));
}

ModelBench::ModelBench(const std::function<void()>& watcher, const std::function<void(const std::string&)>& onStage)
    : watcher_(watcher), onStage_(onStage), bench_(makeBench({.noticed = onStage})), errands_(*bench_, watcher) {}

void ModelBench::awaitTurn(MachineUse use) {
    if (!bench_->takeTurn(use)) {
        onStage_("Waiting for another tuner on this machine");
        errands_.takeTurn(use);
        onStage_(stage_);
    }
}

ModelBench::Build ModelBench::build(const TunedModel& model, ModelKernel TunedTask::* kernel) {
    awaitTurn(MachineUse::Building);
    BuildModel request = model.buildWith(kernel);
    request.name = timedModelName;
    request.exportsSteps = true;
    request.sharedLibrary = folder_.path() / concat("model", ++builds_, sharedLibrarySuffix(model.target.os));
    request.weights = folder_.path() / concat("model", builds_, ".weights");
    ModelPass pass{request.sharedLibrary, request.weights, std::vector<std::int64_t>(model.program.steps.size())};
    std::iota(pass.steps.begin(), pass.steps.end(), 0);
    return {pass, buildWatched({{request}}, watcher_)};
}

TimedModels ModelBench::run(const TunedModel& model, TimeModels request) {
    const graph::Integers sizes = request.sizes;
    request.name = timedModelName;
    request.threads = model.threads;
    request.outputBytes =
        transformed(model.program.outputs, [&](const auto& output) { return bytesAt(output, sizes); });
    awaitTurn(request.leastRounds > 0 ? MachineUse::Timing : MachineUse::Building);
    TimedModels timed = errands_.measure(std::move(request));
    requireTimed(timed.outcome);
    requireRan(model, sizes, timed.status);
    return timed;
}

void requireRoomToTime(const TunedModel& model, const graph::Integers& sizes) {
    requireRoomFor(model.program.inputs, sizes, 1);
    requireRoomFor(model.program.outputs, sizes, 2);
}

WholeTiming timeWhole(const TunedModel& model, const ModelChoice& choice, const graph::Integers& sizes,
                      std::vector<std::string> inputs, double seconds,
                      const std::function<void(const std::string& stage)>& onStage) {
    ModelBench bench(watcherOf(choice), onStage);
    bench.announce("Compiling the model with its baselines");
    const ModelBench::Build baseline = bench.build(model, &TunedTask::baseline);
    bench.announce("Compiling the tuned model");
    const ModelBench::Build tuned = bench.build(model, &TunedTask::tuned);
    bench.announce("Measuring");
    return {tuned.built, bench.run(model, {.passes = {baseline.pass, tuned.pass},
                                           .inputs = std::move(inputs),
                                           .seconds = seconds,
                                           .sizes = sizes,
                                           .leastRounds = 7})};
}

} // namespace tw
