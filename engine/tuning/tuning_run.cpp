// The course of a run: read the request, open the study, try a known-good kernel, search, verify, sum up.
#include "engine/tuning/tuning_run.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/text.h"
#include "engine/base/unexpected.h"
#include "engine/tuning/contest/verification.h"
#include "engine/tuning/diagnosis.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/machine_facts.h"
#include "engine/tuning/machine_limits.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/run_opening.h"
#include "engine/tuning/run_publisher.h"
#include "engine/tuning/run_reporter.h"
#include "engine/tuning/run_steering.h"
#include "engine/tuning/search_loop.h"
#include "engine/tuning/steering/live_run.h"

#include <algorithm>

namespace tw {
namespace {

class Tuning {
public:
    Tuning(const TuningRequest& request, RunControls& controls, const RunListener& listener, RunSummary& summary)
        : request_(request), controls_(controls), listener_(listener), summary_(summary), opened_(request, listener) {}

    void run(const BenchMaker& benchMaker) {
        bench_ = benchMaker(options_, lastCpuOf(study_, options_.device));
        bench_->study = study_.path();
        bench_->noticed = [this](const std::string& news) { listener_.noticed({Notice::Level::Warning, news}); };
        Budget budget = makeRunThroughFullDisks(request_.budget, bench_->now() - (awakeSeconds() - startedAt_));
        while (!budget.empty() && !controls_.finishEarly) {
            isFirstRun_ = false;
            budget = makeRunThroughFullDisks(budget, bench_->now());
        }
    }

private:
    DeviceInfo greetDevice(RunContext& context) const {
        if (!context.timesLocally()) {
            // A cluster's queue may take longer than the whole budget.
            const double askedAt = bench_->now();
            DeviceInfo device = bench_->hello();
            context.discount(bench_->now() - askedAt);
            return device;
        }
        try {
            return bench_->hello();
        } catch (const WorkError& error) {
            throw WorkError(StageReport{"runner"}.errorCode(), error.what());
        }
    }

    void requireWorkingStages(RunContext& context) {
        const RunConditions& conditions = context.run.conditions;
        bench_->label = {"start"};
        const StageReport last =
            tryKnownGoodKernel(*bench_, conditions.target, conditions.threads, study_.newModulePath(context.run))
                .back();
        if (!last.ok) {
            throw WorkError(last.errorCode(), last.message);
        }
    }

    RunPlan planRun(RunContext& context, const Budget& budget) const {
        const RunConditions& conditions = context.run.conditions;
        if (const auto change = changeSinceLastRun(study_, workload_, conditions)) {
            context.inform(*change);
        }
        if (!isFirstRun_) {
            return planResumedRun(study_, conditions, {}); // The study has what is left, and what was added.
        }
        if (request_.triesOnly && !request_.workload) {
            return planTries(study_, conditions);
        }
        if (!request_.workload) {
            return planResumedRun(study_, conditions, budget);
        }
        if (!budget.empty()) {
            return {budget};
        }
        const Budget fallback = defaultBudget(workload_.tasks.tasks.size());
        context.inform(concat("No budget was named, so this run takes ", durationText(*fallback.seconds), "."));
        return {fallback};
    }

    /// Any write may be the one that finds the disk full, so the run is ended as if by a kill, and then resumed.
    Budget makeRunThroughFullDisks(const Budget& budget, double startedAt) {
        for (cutOff_.reset();; startedAt = bench_->now()) {
            try {
                return makeRun(budget, startedAt);
            } catch (const Error&) {
                if (!wasDiskFull_) {
                    throw;
                }
            }
            // Whoever starts a run on a full disk is there to hear of it.
            if (!cutOff_) {
                refuseFullDisk(study_.path());
            }
            isFirstRun_ = false;
            bench_->abandon();
            waitForRoom(study_.path(), *cutOff_, *bench_, controls_, listener_);
        }
    }

    /// Before the run is closed, which frees a little.
    void noteFullDisk(const RunContext& context, const Error& error) {
        wasDiskFull_ = isDiskFull(study_.path());
        // It may have been full for a moment only. Without a trial since the last time, it is rather a quota.
        wasDiskFull_ = wasDiskFull_ || (error.code() == "disk_full" && context.trials > 0);
        if (wasDiskFull_ && context.run.id != 0 && context.plan.searches) {
            cutOff_ = context.progress;
        }
    }

    /// Returns the budget that is to be spent after this run, if any.
    Budget makeRun(const Budget& budget, double startedAt) {
        RunContext context(study_, *bench_, controls_, listener_, startedAt);
        RunReporter reporter(context);
        wasDiskFull_ = false;
        try {
            describeRun(context, budget);
            searchAndVerify(context, reporter);
            closeRun(context, reporter, RunState::Finished);
        } catch (const Interrupted&) {
            closeRun(context, reporter, RunState::Stopped);
            throw;
        } catch (const Error& error) {
            noteFullDisk(context, error);
            closeRun(context, reporter, RunState::Failed);
            throw;
        } catch (...) {
            closeRun(context, reporter, RunState::Failed);
            throw;
        }
        return context.plan.spendsNext ? context.plan.next : Budget();
    }

    void describeRun(RunContext& context, const Budget& budget) const {
        context.options = options_;
        const DeviceInfo device = greetDevice(context);
        if (const auto warning = context.timesLocally() ? emulationWarning(emulatorName()) : std::nullopt) {
            context.warnOfTimes(*warning);
        }
        context.workloadTasks = workload_.tasks.tasks;
        context.timing = timingFor(options_, workload_, study_);
        Run& run = context.run;
        run.conditions = conditionsFor(options_, device, context.timing);
        const Workload& kind = workloadNamed(workload_.kind);
        run.conditions.generator = kind.fingerprint(
            study_, workload_, bench_->buildFunction(kind.buildInput(), run.conditions.target).identity);
        context.plan = planRun(context, budget);
        run.firstRun = context.plan.firstRun;
        run.budget = context.plan.budget;
        run.settings = settingsText(options_);
        run.machine = machineText(device);
    }

    void takeFirstControls(RunContext& context) const {
        if (context.plan.firstRun != 0 || !isFirstRun_) {
            carryOnSteering(context, liveRunOf(study_).progress);
        }
        for (const Control& control : isFirstRun_ ? request_.controls : std::vector<Control>()) {
            takeControl(context, control);
        }
    }

    void searchAndVerify(RunContext& context, RunReporter& reporter) {
        SearchLoop search(context);
        takeFirstControls(context);
        if (!context.plan.searches && !context.plan.triesOnly && !search.hasRetries() &&
            verificationSeconds(context) == 0) {
            context.inform("The study's budget is spent; add one, such as --trials 100 or --time 60s.");
        }
        study_.prune(); // What a killed run left.
        requireWorkingStages(context);
        context.run.workload = study_.addWorkload(workload_);
        recallLimits(context);
        study_.addRun(context.run);
        reporter.publish();
        listener_.started({study_.path(), context.run, workload_.tasks});

        // A control that comes during the verification, such as more budget, starts the search again.
        do {
            search.run();
            verifyWinners(context);
        } while (context.steered);
        if (!context.plan.triesOnly) {
            accountForTasks(context, search.lastFailure());
        }
    }

    static void accountForTasks(RunContext& context, const std::optional<Outcome>& failure) {
        const auto count = [&](auto holds) { return std::count_if(context.tasks.begin(), context.tasks.end(), holds); };
        const auto untried = count([](const TaskSearch& task) { return !task.tried; });
        const auto failed = count([](const TaskSearch& task) { return task.tried && !task.bestSeconds(); });
        if (failed > 0 && untried + failed == std::ssize(context.tasks)) {
            throw WorkError("no_trial_succeeded",
                            failure ? concat("No trial succeeded (", nameOf(failure->status), "): ", failure->message)
                                    : "No trial has succeeded; the failed trials give the causes.");
        }
        if (const auto missed = count([](const TaskSearch& task) { return !task.tried && !task.skipped; });
            missed > 0) {
            context.warn(concat("The budget ended before ", missed, " of ", context.tasks.size(),
                                " tasks had a trial; resume the study with more."));
        }
        if (failed > 0) {
            context.warn(concat("No trial succeeded for ", failed, " of ", context.tasks.size(),
                                " tasks; the failed trials give the causes."));
        }
    }

    void closeRun(RunContext& context, RunReporter& reporter, RunState state) {
        try {
            if (context.run.id != 0) {
                // A run that did not search leaves the budget as it found it: spent, or still to be resumed.
                const RunState asFound = context.plan.leavesBudget ? RunState::Stopped : RunState::Finished;
                context.run.state = context.plan.searches ? state : asFound;
                context.expectEndIn(state == RunState::Finished ? std::optional(0.0) : context.secondsLeft());
                reporter.publish();
                context.save();
            }
            study_.prune();
            mergeLog(study_);
            summary_.bests.clear();
            for (const TaskSearch& task : context.tasks) {
                if (auto best = study_.best(task.task(), context.run.conditions)) {
                    summary_.bests.push_back(std::move(*best));
                }
            }
        } catch (const Error&) {
            if (state == RunState::Finished) {
                throw; // Otherwise the first error is the one to tell.
            }
        }
        summary_.trials += context.trials;
        summary_.failures += context.failures;
        summary_.elapsedSeconds += context.run.elapsedSeconds;
        for (const auto& [stage, seconds] : context.run.profile) {
            summary_.profile[stage] += seconds;
        }
    }

    const TuningRequest& request_;
    RunControls& controls_;
    const RunListener& listener_;
    RunSummary& summary_;
    double startedAt_ = awakeSeconds();
    OpenedRequest opened_;
    const TuningOptions& options_ = opened_.options;
    const WorkloadRecord& workload_ = opened_.workload;
    StudyWriter& study_ = *opened_.study;
    bool isFirstRun_ = true;
    bool wasDiskFull_ = false;
    /// How the run stood that a full disk ended.
    std::optional<Progress> cutOff_;
    std::unique_ptr<Bench> bench_;
};

} // namespace

RunSummary runTuning(const TuningRequest& request, RunControls& controls, const RunListener& listener,
                     const BenchMaker& benchMaker) {
    RunSummary summary;
    try {
        Tuning(request, controls, listener, summary).run(benchMaker);
    } catch (const Interrupted&) {
        summary.state = RunState::Stopped;
    } catch (const std::exception& exception) {
        const Error error = errorOf(exception);
        summary.state = RunState::Failed;
        summary.errorCode = error.code();
        summary.errorMessage = error.what();
        summary.badInput = dynamic_cast<const InputError*>(&exception) != nullptr;
    }
    return summary;
}

} // namespace tw
