#include "engine/tuning/diagnosis.h"

#include "engine/base/error.h"
#include "engine/base/platform/power.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"

#include <QtGlobal>

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// Not the user's limits, which may be too tight for anything and are for candidates.
constexpr double patienceSeconds = 60;
/// About what the rest of a small trial takes.
constexpr double slowLoadSeconds = 0.03;

StageReport broken(const std::string& stage, std::string_view cause, std::string_view remedy = {}) {
    std::string message = concat("The ", stage, " stage failed on a known-good kernel: ", trimmed(cause));
    message += message.ends_with('.') ? "" : ".";
    return {stage, false, remedy.empty() ? message : concat(message, " ", remedy)};
}

const Operator& knownGoodOperator() {
    static const Operator op{Dense{8, 32, 16}};
    return op;
}

BuildReply buildKnownGood(Bench& bench, const Target& target, int threads, const std::filesystem::path& module) {
    const Space space = scheduleSpace(knownGoodOperator(), {target, threads});
    return bench
        .build({{specOf(knownGoodOperator()), space.configAt(space.baseline), target, threads, module}},
               patienceSeconds)
        .front();
}

Outcome runKnownGood(Bench& bench, int threads, const KernelModule& module) {
    return bench
        .measure({.spec = specOf(knownGoodOperator()),
                  .threads = threads,
                  .module = module,
                  .timing = {.number = 1, .repeat = 1},
                  .timeoutSeconds = patienceSeconds})
        .outcome;
}

/// Security software examines a file once, so its cost is what a first run takes beyond a second.
/// The least of a few tries counts, since other programs delay single runs too.
double measureFirstLoad(Bench& bench, const Target& target) {
    double least = patienceSeconds;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const ScratchModule scratch(target);
        const KernelModule module{scratch.path(), buildKnownGood(bench, target, 1, scratch.path()).object.symbol};
        const auto timeRun = [&] {
            const double start = bench.now();
            runKnownGood(bench, 1, module);
            return bench.now() - start;
        };
        const double first = timeRun();
        least = std::min(least, first - timeRun());
    }
    return std::max(least, 0.0);
}

std::string slowLoadWarning(double seconds, Os os) {
    return concat("Each new module takes ", std::lround(seconds * 1000),
                  " ms longer to load, which slows every trial; security software is probably examining it. ",
                  os == Os::MacOs ? "Add Tunewright or your terminal under Privacy & Security, Developer Tools."
                                  : "Exclude the folder of your studies from the virus scanner.");
}

} // namespace

ScratchModule::ScratchModule(const Target& target)
    : path_(folder_.path() / concat("module", sharedLibrarySuffix(target.os))) {}

std::vector<StageReport> tryKnownGoodKernel(Bench& bench, const Target& target, int threads,
                                            const std::filesystem::path& module) {
    BuildReply built;
    try {
        built = buildKnownGood(bench, target, threads, module);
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

    const Outcome outcome = runKnownGood(bench, threads, {module, built.object.symbol});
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
    diagnosis.warnings = warningsAbout(diagnosis.device->conditions);
    if (const auto warning = emulationWarning(emulatorName())) {
        diagnosis.warnings.push_back(*warning);
    }
    if (diagnosis.stages.back().ok) {
        diagnosis.firstLoadSeconds = measureFirstLoad(bench, target);
        if (*diagnosis.firstLoadSeconds > slowLoadSeconds) {
            diagnosis.warnings.push_back(slowLoadWarning(*diagnosis.firstLoadSeconds, target.os));
        }
    }
    return diagnosis;
}

std::optional<std::string> emulationWarning(std::string_view emulator) {
    if (emulator.empty()) {
        return std::nullopt;
    }
    return concat("Tunewright is running under ", emulator,
                  ", so the kernels are tuned for an emulator and not for this CPU; use a build for ARM.");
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
