#include "engine/tuning/diagnosis.h"

#include "engine/schedule/schedule_space.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

namespace tw {
namespace {

/// Not the user's limits, which may be too tight for anything and are for candidates.
constexpr double patienceSeconds = 60;

StageReport broken(const std::string& stage, std::string_view cause, std::string_view remedy = {}) {
    std::string message = concat("The ", stage, " stage failed on a known-good kernel: ", trimmed(cause));
    message += message.ends_with('.') ? "" : ".";
    return {stage, false, remedy.empty() ? message : concat(message, " ", remedy)};
}

} // namespace

ScratchModule::ScratchModule(const Target& target)
    : path_(pathFromText(folder_.path().toStdString()) / concat("module", sharedLibrarySuffix(target.os))) {
    if (!folder_.isValid()) {
        throw WorkError("no_temporary_folder", "No temporary folder can be made; check TMPDIR or TEMP.");
    }
}

std::vector<StageReport> tryKnownGoodKernel(Bench& bench, const Target& target, int threads,
                                            const std::filesystem::path& module) {
    const Operator op{Dense{8, 32, 16}};
    const Space space = scheduleSpace(op, {target, threads});
    BuildReply built;
    try {
        built = bench.build({{specOf(op), space.configAt(space.baseline), target, threads, module}}, patienceSeconds)
                    .front();
    } catch (const WorkError& error) {
        return {broken("builder", error.what())};
    }
    if (!built.outcome.ok() && built.outcome.phase != Phase::Link) {
        return {broken("builder", built.outcome.message, "Install Tunewright again.")};
    }
    std::vector<StageReport> reports = {{"builder", true, concat("compiles for ", nameOf(target))}};
    if (!built.outcome.ok()) {
        const bool external = !qEnvironmentVariableIsEmpty("TUNEWRIGHT_LLD");
        reports.push_back(broken("linker", built.outcome.message,
                                 external ? "Point TUNEWRIGHT_LLD at lld, or unset it to use the built-in linker."
                                          : "Check that the study's folder is writable and has room."));
        return reports;
    }
    reports.push_back({"linker", true, "links modules"});

    const MeasureRequest request{.spec = specOf(op),
                                 .threads = threads,
                                 .module = {module, built.object.symbol},
                                 .timing = {.number = 1, .repeat = 1},
                                 .timeoutSeconds = patienceSeconds};
    const Outcome outcome = bench.measure(request).outcome;
    if (!outcome.ok() && outcome.phase == Phase::Load) {
        reports.push_back(broken("loader", outcome.message,
                                 "Keep the study in a folder from which code may be loaded: not mounted noexec, "
                                 "and not blocked by security software."));
        return reports;
    }
    reports.push_back({"loader", true, "loads modules"});
    reports.push_back(outcome.ok() ? StageReport{"check", true, "a known-good kernel gives the right result"}
                                   : broken("check", outcome.message,
                                            "Try an older instruction set with --target, and report this as a bug."));
    return reports;
}

Diagnosis diagnose(Bench& bench) {
    Diagnosis diagnosis;
    try {
        diagnosis.device = bench.hello();
    } catch (const WorkError& error) {
        diagnosis.stages.push_back({"runner", false, error.what()});
        return diagnosis;
    }
    const Target target = diagnosis.device->target;
    diagnosis.stages = tryKnownGoodKernel(bench, target, 1, ScratchModule(target).path());
    diagnosis.stages.insert(diagnosis.stages.begin(), {"runner", true, "starts and answers"});
    return diagnosis;
}

Target targetFor(const DeviceInfo& device, const std::string& option, const std::string& key) {
    const Target target = option.empty() ? device.target : parseTarget(option, device.target.os);
    if (!canRun(device.target, target)) {
        throw InputError("target_conflict", concat(key == "local" ? "This machine" : concat("Device '", key, "'"), " (",
                                                   device.cpu, ", ", nameOf(device.target), ") cannot run code for ",
                                                   nameOf(target), "; tune with --target ", nameOf(device.target.isa),
                                                   ", and use export --target to build for another system."));
    }
    return target;
}

} // namespace tw
