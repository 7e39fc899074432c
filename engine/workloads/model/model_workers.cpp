#include "engine/workloads/model/model_workers.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/frame.h"
#include "engine/workers/build_pool.h"

#include <cmath>
#include <numeric>

namespace tw {
namespace {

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

std::int64_t bytesAt(const network::ModelTensor& tensor, const graph::Integers& sizes) {
    return static_cast<std::int64_t>(typeAt(tensor, sizes).elements() * bytesOf(tensor.type));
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
    requireBuilt(reply);
    return reply.model;
}

std::unique_ptr<Bench> benchThatTells(const std::function<void(const std::string&)>& listener, BenchPlan plan) {
    plan.noticed = listener;
    return makeBench(std::move(plan));
}

constexpr const char* timedModelName = "model";

} // namespace

BuiltModel buildInWorker(BuildModelSets request, const ModelChoice& choice) {
    return buildWatched(std::move(request), watcherOf(choice));
}

std::function<void()> watcherOf(const ModelChoice& choice) {
    return [&] {
        if (choice.cancelled && choice.cancelled()) {
            throw WorkError("cancelled", "Cancelled.");
        }
    };
}

std::pair<BuildModel, ModelPass> timedBuildOf(const TunedModel& model, ModelKernel TunedTask::* kernel,
                                              const std::filesystem::path& folder, int number) {
    BuildModel request = model.buildWith(kernel);
    request.name = timedModelName;
    request.exportsSteps = true;
    request.sharedLibrary = folder / concat("model", number, sharedLibrarySuffix(model.target.os));
    request.weights = folder / concat("model", number, ".weights");
    request.workFolder = folder;
    ModelPass pass{request.sharedLibrary, request.weights, std::vector<std::int64_t>(model.program.steps.size())};
    std::iota(pass.steps.begin(), pass.steps.end(), 0);
    return {request, pass};
}

TimeModels completedFor(const TunedModel& model, TimeModels request) {
    request.name = request.name.empty() ? timedModelName : request.name;
    request.threads = model.threads;
    request.outputBytes =
        transformed(model.program.outputs, [&](const auto& output) { return bytesAt(output, request.sizes); });
    return request;
}

std::string peerFailureText(const Outcome& outcome) {
    const std::string signal = factOf(outcome, fact::signal);
    return concat(peerName, outcome.status == Status::OutOfMemory ? " ran out of memory" : " crashed",
                  signal.empty() ? "" : " with " + signal,
                  ", so the model is not compared with it; another version may do better.");
}

void requireBuilt(const BuildReply& reply) {
    if (const Outcome& outcome = reply.outcome; reply.errorCode.empty()) {
        requireOk(outcome.status, "worker_failed", std::string(trimmed(concat(outcome.message, "\n", outcome.log))));
    } else {
        requireOk(outcome.status, reply.errorCode, outcome.log);
    }
}

void requireTimed(const TunedModel& model, const graph::Integers& sizes, const TimedModels& timed) {
    const Outcome& outcome = timed.outcome;
    const std::string_view blame = outcome.status == Status::WrongResult ? " That is a bug in Tunewright." : "";
    requireOk(outcome.status, "worker_failed",
              std::string(
                  trimmed(concat("The whole model could not be timed. ", outcome.message, blame, "\n", outcome.log))));
    if (timed.status == IndexOutOfRange) {
        throw InputError("bad_index",
                         concat("With these inputs", sizes.empty() ? "" : " and " + sizesText(model.program, sizes),
                                ", an index lies outside its table, or an integer is divided by zero; give inputs that "
                                "the model takes."));
    }
}

ModelBench::ModelBench(const std::function<void()>& watcher, const std::function<void(const std::string&)>& onStage,
                       BenchPlan plan)
    : watcher_(watcher), onStage_(onStage), bench_(benchThatTells(onStage, std::move(plan))),
      errands_(*bench_, watcher) {}

void ModelBench::awaitTurn(MachineUse use) {
    if (!bench_->takeTurn(use)) {
        onStage_("Waiting for another tuner on this machine");
        errands_.takeTurn(use);
        onStage_(stage_);
    }
}

ModelBench::Build ModelBench::build(const TunedModel& model, ModelKernel TunedTask::* kernel) {
    awaitTurn(MachineUse::Building);
    const auto [request, pass] = timedBuildOf(model, kernel, folder_.path(), ++builds_);
    return {pass, buildWatched({{withBlasOf(*bench_, request)}}, watcher_)};
}

TimedModels ModelBench::run(const TunedModel& model, TimeModels request) {
    request = completedFor(model, std::move(request));
    if (bench_->capacity().remote) {
        releaseTurn();
    } else {
        awaitTurn(request.leastRounds > 0 ? MachineUse::Timing : MachineUse::Building);
    }
    TimedModels timed = errands_.measure(request);
    if (request.peer && !timed.outcome.ok()) {
        const std::string problem = peerFailureText(timed.outcome);
        request.peer.reset();
        timed = errands_.measure(request);
        timed.peer.problem = problem;
    }
    requireTimed(model, request.sizes, timed);
    return timed;
}

void requireRoomToTime(const TunedModel& model, const graph::Integers& sizes) {
    requireRoomFor(model.program.inputs, sizes, 1);
    requireRoomFor(model.program.outputs, sizes, 2);
}

} // namespace tw
