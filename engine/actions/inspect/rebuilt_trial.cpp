#include "engine/actions/inspect/rebuilt_trial.h"

#include "engine/base/error.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/wire.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/run_terms.h"
#include "engine/workers/build_pool.h"

namespace tw {

RebuiltTrial::RebuiltTrial(const Study& study, std::int64_t id, const InspectionOptions& options)
    : study_(study), stored_(study, id), watcher_(options.watcher), scratch_(stored_.run.conditions.target) {
    stored_.requireBuildable();
    options_ = optionsOf(stored_.run);
    options_.settingsFile = options.settingsFile;
}

ToolSettings RebuiltTrial::toolSettings() const {
    return readToolSettings(settingsFileOf(options_));
}

BuildFunction RebuiltTrial::buildFunction(const BuildModule& build) const {
    return build.kernel ? buildFunction(build.kernel->compiler) : BuildFunction();
}

BuildFunction RebuiltTrial::buildFunction(const std::string& compiler) const {
    return resolveBuildFunction(options_.build, toolSettings(), BuildInput::Source, stored_.run.conditions.target,
                                compiler);
}

std::string RebuiltTrial::ptx() const {
    BenchPlan plan = benchPlanFor(options_);
    plan.jobs = 1;
    plan.preferredCpu = stored_.run.conditions.cpu;
    const std::unique_ptr<Bench> bench = makeBench(std::move(plan));
    Errands errands(*bench, watcher_);
    errands.takeTurn(MachineUse::Building);
    const Gpu gpu = bench->gpuFor(kind().gpuNeedOf(stored_.workload).value());
    BuildReply reply = errands.build(open()->buildRequest(stored_.trial.config, module()), patienceSeconds);
    if (!reply.outcome.ok()) {
        throw WorkError("no_listing", storedMessage(reply.outcome.message));
    }
    if (reply.listing.empty()) {
        throw WorkError("no_listing", concat("Only NVIDIA's compilers make PTX, and ", gpu.name, " shows no code."));
    }
    return std::move(reply.listing);
}

BuildModule RebuiltTrial::build() const {
    if (stored_.task.isProgram()) {
        throw InputError("no_listing", "Of a program, only its commands, its log and its source can be shown.");
    }
    if (stored_.isOnGpu()) {
        throw InputError("no_listing", "Of a GPU's kernel, only the source and the PTX, as its IR, can be shown.");
    }
    BuildModule build = open()->buildRequest(stored_.trial.config, module());
    build.function = buildFunction(build);
    return build;
}

BuildModule RebuiltTrial::buildThatFailed() const {
    if (factOf(stored_.trial.outcome, noReferenceFact).empty()) {
        return build();
    }
    BuildModule reference = open()->referenceRequest(module());
    reference.function = buildFunction(reference);
    return reference;
}

std::string RebuiltTrial::caveatWithTools() const {
    std::string doubt = caveat();
    const ToolIdentities tools{[this](const std::string& compiler) { return buildFunction(compiler).identity; },
                               identityOf(toolSettings().worker)};
    if (doubt.empty() && stored_.isBuiltFromSource() &&
        kind().fingerprint(study_, stored_.workload, tools) != stored_.run.conditions.generator) {
        doubt = "The compiler or its settings have changed since the trial; this is what it makes today.";
    }
    return doubt;
}

BuildReply RebuiltTrial::askBuilder(const BuildRequest& request) const {
    const std::unique_ptr<Bench> bench = makeBench({});
    Errands(*bench, watcher_).takeTurn(MachineUse::Building);
    BuildReply reply = buildNow(request, patienceSeconds, localBuilder(), watcher_);
    if (!reply.outcome.ok()) {
        throw WorkError("no_listing", storedMessage(reply.outcome.message));
    }
    return reply;
}

std::optional<std::string> RebuiltTrial::examine(const ExaminerRequest& request, double limitSeconds) const {
    const std::unique_ptr<Bench> bench = makeBench({});
    Errands(*bench, watcher_).takeTurn(MachineUse::Building);
    BlockingWorker worker(localBuilder().program, {std::string(examinerArgument)});
    worker.send(FrameKind::Request, toWire(request));
    Deadline deadline(limitSeconds);
    std::optional<Frame> frame = worker.receive([&] {
        watcher_();
        return deadline.expired();
    });
    if (!frame && !worker.death().empty()) {
        throw WorkError("builder_died", concat("The builder ", worker.death(), "."));
    }
    return frame ? std::optional(std::move(frame->payload)) : std::nullopt;
}

LocatedCode RebuiltTrial::askExaminer(const LocateCode& request) const {
    const std::optional<std::string> reply = examine(request, patienceSeconds);
    if (!reply) {
        throw WorkError("no_stack", "Reading the line tables took too long.");
    }
    return fromWire<LocatedCode>(*reply);
}

std::optional<ProgramEnd> RebuiltTrial::askExaminer(const RunProgram& request, double limitSeconds) const {
    const std::optional<std::string> reply = examine(request, limitSeconds);
    return reply ? std::optional(fromWire<ProgramEnd>(*reply)) : std::nullopt;
}

} // namespace tw
