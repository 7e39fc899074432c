#include "engine/actions/export/rebuild.h"

#include "engine/actions/inspect/rerun.h"
#include "engine/base/error.h"
#include "engine/trial/facts.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/run_terms.h"

#include <algorithm>

namespace tw {

RebuiltKernel rebuildTrial(const ExportRequest& request, std::int64_t trial) {
    const std::string need = concat("The study has no code of trial ", trial, " that it can vouch for");
    const auto adjust = [&](TuningOptions& options) {
        constexpr double patienceSeconds = 60;
        options.settingsFile = request.settingsFile;
        options.buildTimeoutSeconds = std::max(options.buildTimeoutSeconds.value_or(0), patienceSeconds);
    };
    Rerun rerun;
    try {
        rerun = std::move(
            rerunTrials({.study = request.study, .trials = {trial}, .adjust = adjust, .watcher = request.watcher})
                .front());
    } catch (const Error& error) {
        request.watcher();
        throw WorkError("not_rebuilt", {need, ", and cannot build and check it again. ", error.message()});
    }
    if (const Outcome& outcome = rerun.trial.outcome; !outcome.ok()) {
        throw WorkError("not_rebuilt", {need, ". Built again, it fails (", nameOf(outcome.status),
                                        "): ", storedMessage(outcome.message),
                                        " Resume the study with a few more trials, then export."});
    }
    rerun.notices.insert(rerun.notices.begin(), concat(need, ", so it was built from its sources and checked again."));
    return {std::move(rerun.object.code), factOf(rerun.trial.outcome, compileFact), std::move(rerun.notices),
            std::move(rerun.object.symbol)};
}

std::shared_ptr<Bench> benchForExport(const ExportRequest& request, const Run& run) {
    TuningOptions options = optionsOf(run);
    options.settingsFile = request.settingsFile;
    options.jobs = 1;
    BenchPlan plan = benchPlanFor(options);
    plan.preferredCpu = run.conditions.cpu;
    plan.study = request.study;
    return makeBench(std::move(plan));
}

} // namespace tw
