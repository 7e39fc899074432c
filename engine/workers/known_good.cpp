#include "engine/workers/known_good.h"

#include "engine/base/error.h"
#include "engine/compiler/families/schedule_space.h"

namespace tw {
namespace {

StageReport broken(const std::string& stage, std::string_view cause, const Message& remedy = {},
                   const std::string& log = {}) {
    return {stage,
            false,
            {"The ", stage, " stage failed on a known-good kernel: ", trimmed(cause),
             trimmed(cause).ends_with('.') ? "" : ".", remedy.text().empty() ? "" : " ", remedy},
            log};
}

} // namespace

BuildModule knownGoodBuild(const Target& target, int threads, const std::filesystem::path& module) {
    const Operator op{Dense{8, 32, 16}};
    const Space space = scheduleSpace(op, {target, threads});
    return {specOf(op), space.configAt(space.baseline), target, threads, module};
}

MeasureRequest knownGoodRun(const BuildModule& build, const BuildReply& built) {
    return {.spec = build.spec,
            .threads = build.threads,
            .module = {build.module, built.object.symbol},
            .timing = {.number = 1, .repeat = 1},
            .timeoutSeconds = knownGoodPatienceSeconds};
}

std::vector<StageReport> tryKnownGoodKernel(Errands& errands, const BuildModule& build) {
    BuildReply built;
    try {
        built = errands.build(build, knownGoodPatienceSeconds);
    } catch (const WorkError& error) {
        return {broken("builder", error.what())};
    }
    if (!built.outcome.ok() && built.outcome.phase != Phase::Link) {
        return {broken("builder", built.outcome.message, "Install Tunewright again.", built.outcome.log)};
    }
    std::vector<StageReport> reports = {{"builder", true, concat("compiles for ", nameOf(build.target))}};
    if (!built.outcome.ok()) {
        reports.push_back(broken("linker", built.outcome.message,
                                 "Check that the study's folder is writable and has room.", built.outcome.log));
        return reports;
    }
    reports.push_back({"linker", true, "links modules"});

    const Outcome outcome = errands.measure(knownGoodRun(build, built), {"start"}).outcome;
    if (!outcome.ok() && outcome.phase == Phase::Load) {
        reports.push_back(broken("loader", outcome.message,
                                 "Keep the study in a folder from which code may be loaded: not mounted noexec, "
                                 "and not blocked by security software.",
                                 outcome.log));
        return reports;
    }
    reports.push_back({"loader", true, "loads modules"});
    reports.push_back(outcome.ok() ? StageReport{"check", true, "a known-good kernel gives the right result"}
                                   : broken("check", outcome.message,
                                            {"Try an older instruction set with ", theOption("target"),
                                             ", and report this as a bug."},
                                            outcome.log));
    return reports;
}

} // namespace tw
