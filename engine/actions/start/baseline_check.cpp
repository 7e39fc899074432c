#include "engine/actions/start/baseline_check.h"

#include "engine/base/platform/work_folder.h"
#include "engine/search/constraint_search.h"
#include "engine/study/study.h"
#include "engine/study/study_writer.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/tuning/task_jobs.h"
#include "engine/workers/errands.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

Trial baselineTrial(const RunTerms& terms, const Task& task, Errands& errands, const std::filesystem::path& folder) {
    const TaskJobs jobs(terms, task);
    const Space space = jobs.tunable().space();
    Trial trial{.task = task.id, .baseline = true, .config = space.configAt(space.baseline)};
    const std::filesystem::path module = folder / concat(task.id, sharedLibrarySuffix(terms.conditions.target.os));
    errands.takeTurn(MachineUse::Building);
    const BuildReply built =
        errands.build(jobs.tunable().buildRequest(trial.config, module), jobs.patientBuildSeconds());
    trial.outcome = built.outcome;
    if (!built.outcome.ok()) {
        return trial;
    }
    if (jobs.tunable().lacksReference()) {
        jobs.buildReference(errands.bench(), module, [] {});
        errands.waitUntil([&] { return !jobs.tunable().lacksReference(); });
    }
    errands.takeTurn(MachineUse::Timing);
    const MeasureReply reply = errands.measure(jobs.measure({built.module, built.object.symbol}));
    trial.outcome = joined(built.outcome, reply.outcome);
    trial.seconds = reply.seconds;
    return trial;
}

} // namespace

BaselineCheck checkBaseline(const std::filesystem::path& kernelFile, const TuningOptions& options,
                            const std::function<void()>& watcher,
                            const std::function<void(const std::string&)>& onOutput) {
    const WorkloadRecord workload = readWorkload({pathText(kernelFile)});
    const WorkFolder folder;
    // A run's terms are settled against its study's earlier runs, of which this has none.
    const StudyWriter empty(folder.path() / "check.tw");
    const Study study(folder.path() / "check.tw");
    const std::unique_ptr<Bench> bench = makeBench(benchPlanFor(options));
    Errands errands(*bench, [&] {
        watcher();
        if (const std::string printed = bench->printedSoFar(); !printed.empty()) {
            onOutput(validText(printed));
        }
    });
    const RunTerms terms = termsFor(study, workload, options, *bench, errands.hello());
    BaselineCheck check;
    for (const Task& task : workload.tasks.tasks) {
        Trial trial = baselineTrial(terms, task, errands, folder.path());
        bench->releaseTurn();
        if (!trial.outcome.ok()) {
            return {trial, parseDiagnostics(trial.outcome.log)};
        }
        if (check.trial.task.empty()) {
            check.trial = std::move(trial);
            check.unit = unitOf(task).measured();
        }
    }
    return check;
}

SpaceSize sizeOfSpace(const Space& space) {
    constexpr int mostTried = 50'000;
    SpaceSize size{space.cartesianSize(), space.cartesianSize()};
    if (space.constraints.empty()) {
        return size;
    }
    size.isExact = size.combinations <= mostTried;
    const int tried = size.isExact ? static_cast<int>(size.combinations) : mostTried;
    Random random(0);
    Point point(space.knobs.size());
    double valid = 0;
    for (int turn = 0; turn < tried; ++turn) {
        valid += space.isValid(size.isExact ? point : randomPoint(space, random)) ? 1 : 0;
        stepForward(space, point);
    }
    // The baseline is valid, even if the sample met no such config.
    size.valid = std::max(1.0, std::round(size.combinations * valid / tried));
    return size;
}

std::string textOf(const SpaceSize& size) {
    const auto count = [](double number) {
        return number < 1e15 ? fixedText(number, 0) : numberText(static_cast<float>(number));
    };
    return size.valid == size.combinations ? concat(count(size.valid), size.valid == 1 ? " config" : " configs")
                                           : concat(size.isExact ? "" : "About ", count(size.valid), " valid of ",
                                                    count(size.combinations), " configs");
}

} // namespace tw
