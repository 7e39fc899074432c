// The course of a run: read the request, open the study, try a known-good kernel, search, verify, sum up.
#include "engine/tuning/tuning_run.h"

#include "engine/platform/clock.h"
#include "engine/platform/host.h"
#include "engine/task/error.h"
#include "engine/task/text.h"
#include "engine/tuning/diagnosis.h"
#include "engine/tuning/machine_facts.h"
#include "engine/tuning/option_table.h"
#include "engine/tuning/search_loop.h"
#include "engine/tuning/verification.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Which conditions differ, in the user's words.
std::string differenceOf(const RunConditions& one, const RunConditions& other) {
    std::vector<std::string> names;
    const auto compare = [&](const auto& member, const char* name) {
        if (one.*member != other.*member) {
            names.emplace_back(name);
        }
    };
    compare(&RunConditions::cpu, "CPU");
    compare(&RunConditions::target, "target");
    compare(&RunConditions::threads, "thread count");
    compare(&RunConditions::generator, "code generator");
    compare(&RunConditions::timing, "cache mode");
    compare(&RunConditions::restrictions, "Winograd setting");
    return join(names, ", ");
}

class Tuning {
public:
    Tuning(const TuningRequest& request, const RunControls& controls, const RunListener& listener, RunSummary& summary)
        : request_(request), controls_(controls), listener_(listener), summary_(summary) {}

    void run(const BenchMaker& makeBench) {
        const double startedAt = awakeSeconds();
        validate(request_.budget);
        if (request_.workload) {
            openForNewRun();
        } else {
            openForResuming();
        }
        warnAboutStorage();
        bench_ = makeBench(options_.jobs);
        Budget budget = makeRun(request_.budget, bench_->now() - (awakeSeconds() - startedAt));
        if (!budget.empty() && !controls_.finishEarly) {
            makeRun(budget, bench_->now());
        }
    }

private:
    void notice(Notice::Level level, const std::string& message) const { listener_.noticed({level, message}); }

    void openForNewRun() {
        options_ = request_.options.value_or(TuningOptions());
        validate(options_);
        workload_ = readWorkload(*request_.workload);
        if (workload_.tasks.tasks.empty()) {
            throw InputError("no_tasks", concat("'", workload_.source,
                                                "' has no layer that can be tuned; the tasks "
                                                "command gives the reason for each node."));
        }
        for (const fs::path& earlier : options_.warmStart) {
            const Study mustOpen(earlier);
        }
        study_.emplace(request_.study);
        for (const std::string& assumption : workload_.tasks.notices) {
            notice(Notice::Level::Info, assumption);
        }
        if (const std::vector<Run> runs = study_->runs(); !runs.empty()) {
            const WorkloadRecord before = study_->workload(runs.back().workload);
            if (before.source == workload_.source && before.hash != workload_.hash) {
                notice(Notice::Level::Info, "The model has changed since the study's last run. Layers of the same "
                                            "shape keep their results.");
            }
        }
    }

    void openForResuming() {
        const TuningOptions stored = storedOptions(Study(request_.study));
        options_ = request_.options.value_or(stored);
        validate(options_);
        std::erase_if(options_.warmStart, [&](const fs::path& earlier) {
            if (std::count(stored.warmStart.begin(), stored.warmStart.end(), earlier) > 0 && !Study::isStudy(earlier)) {
                notice(Notice::Level::Warning, concat("The warm-start study '", earlier, "' is gone."));
                return true;
            }
            const Study mustOpen(earlier);
            return false;
        });
        study_.emplace(request_.study);
        workload_ = study_->workload(study_->runs().back().workload);
        if (!request_.movedModel.empty()) {
            if (sha256Of(request_.movedModel) != workload_.hash) {
                throw InputError("other_model", concat("'", request_.movedModel,
                                                       "' is not the study's model; name "
                                                       "the file that was tuned, or use tune to add this one."));
            }
            workload_.source = pathText(fs::canonical(request_.movedModel));
        } else if (const auto sentence = modelNotice(workload_)) {
            notice(Notice::Level::Warning, *sentence);
        }
    }

    void warnAboutStorage() const {
        if (const Storage storage = storageOf(study_->path()); storage != Storage::Local) {
            notice(Notice::Level::Warning,
                   concat("The study lies ", storage == Storage::Network ? "on a network drive" : "in a synced folder",
                          ", where it can be damaged while it is written; keep it on a local disk."));
        }
    }

    DeviceInfo greetDevice() const {
        try {
            return bench_->hello();
        } catch (const WorkError& error) {
            throw WorkError(StageReport{"runner"}.errorCode(), error.what());
        }
    }

    void requireWorkingStages(RunContext& context) {
        const RunConditions& conditions = context.run.conditions;
        const StageReport last =
            tryKnownGoodKernel(*bench_, conditions.target, conditions.threads, study_->newModulePath(context.run))
                .back();
        if (!last.ok) {
            throw WorkError(last.errorCode(), last.message);
        }
    }

    RunPlan planRun(RunContext& context, const Budget& budget) const {
        const RunConditions& conditions = context.run.conditions;
        if (const std::vector<Run> runs = study_->runs(); !runs.empty()) {
            const bool sameWorkload = study_->workload(runs.back().workload).tasks.tasks == workload_.tasks.tasks;
            if (const std::string changed = differenceOf(runs.back().conditions, conditions);
                sameWorkload && !changed.empty()) {
                context.inform(
                    concat("This run differs from the last in its ", changed, ", so their results are kept apart."));
            }
        }
        if (!request_.workload) {
            return planResumedRun(*study_, conditions, budget);
        }
        if (!budget.empty()) {
            return {budget};
        }
        const Budget fallback = defaultBudget(workload_.tasks.tasks.size());
        context.inform(concat("No budget was named, so this run takes ", durationText(*fallback.seconds), "."));
        return {fallback};
    }

    /// Returns the budget that is to be spent after this run, if any.
    Budget makeRun(const Budget& budget, double startedAt) {
        RunContext context(*study_, *bench_, controls_, listener_, startedAt);
        try {
            searchAndVerify(context, budget);
        } catch (const Interrupted&) {
            closeRun(context, RunState::Stopped);
            throw;
        } catch (...) {
            closeRun(context, RunState::Failed);
            throw;
        }
        closeRun(context, RunState::Finished);
        return context.plan.next;
    }

    void searchAndVerify(RunContext& context, const Budget& budget) {
        const DeviceInfo device = greetDevice();
        context.options = options_;
        context.timing = timingFor(options_, workload_);
        Run& run = context.run;
        run.conditions = conditionsFor(options_, device, context.timing);
        context.plan = planRun(context, budget);
        run.firstRun = context.plan.firstRun;
        run.budget = context.plan.budget;
        run.settings = settingsText(options_);
        run.machine = machineText(device);

        SearchLoop search(context, workload_.tasks.tasks, device.cores);
        if (!context.plan.searches && !search.hasRetries() && verificationSeconds(context) == 0) {
            context.inform("The study's budget is spent; add one, such as --trials 100 or --time 60s.");
        }
        requireWorkingStages(context);
        run.workload = study_->addWorkload(workload_);
        study_->addRun(run);
        listener_.started({study_->path(), run, workload_.tasks});

        search.run();
        verifyWinners(context);
        accountForTasks(context, search.lastFailure());
    }

    static void accountForTasks(RunContext& context, const std::optional<Outcome>& failure) {
        const auto count = [&](auto holds) { return std::count_if(context.tasks.begin(), context.tasks.end(), holds); };
        const auto untried = count([](const TaskSearch& task) { return !task.tried; });
        const auto failed = count([](const TaskSearch& task) { return task.tried && !task.fastestSeconds; });
        if (failed > 0 && untried + failed == std::ssize(context.tasks)) {
            throw WorkError("no_trial_succeeded",
                            failure ? concat("No trial succeeded (", nameOf(failure->status), "): ", failure->message)
                                    : "No trial has succeeded; the failed trials give the causes.");
        }
        if (untried > 0) {
            context.warn(concat("The budget ended before ", untried, " of ", context.tasks.size(),
                                " tasks had a trial; resume the study with more."));
        }
        if (failed > 0) {
            context.warn(concat("No trial succeeded for ", failed, " of ", context.tasks.size(),
                                " tasks; the failed trials give the causes."));
        }
    }

    void closeRun(RunContext& context, RunState state) {
        summary_.trials += context.trials;
        summary_.failures += context.failures;
        try {
            if (context.run.id != 0) {
                // Stopping a run that had no budget left must not bring that budget back to life.
                const bool wasSpent = !context.plan.searches;
                context.run.state = wasSpent ? RunState::Finished : state;
                context.save();
            }
            study_->prune();
            summary_.bests.clear();
            for (const TaskSearch& task : context.tasks) {
                if (auto best = study_->best(task.task(), context.run.conditions)) {
                    summary_.bests.push_back(std::move(*best));
                }
            }
        } catch (const Error&) {
            if (state == RunState::Finished) {
                throw; // Otherwise the first error is the one to tell.
            }
        }
        summary_.elapsedSeconds += context.run.elapsedSeconds;
        for (const auto& [stage, seconds] : context.run.profile) {
            summary_.profile[stage] += seconds;
        }
    }

    const TuningRequest& request_;
    const RunControls& controls_;
    const RunListener& listener_;
    RunSummary& summary_;
    TuningOptions options_;
    WorkloadRecord workload_;
    std::optional<StudyWriter> study_;
    std::unique_ptr<Bench> bench_;
};

} // namespace

RunSummary runTuning(const TuningRequest& request, const RunControls& controls, const RunListener& listener,
                     const BenchMaker& makeBench) {
    RunSummary summary;
    const auto fail = [&](const std::string& code, const std::string& message) {
        summary.state = RunState::Failed;
        summary.errorCode = code;
        summary.errorMessage = message;
    };
    try {
        Tuning(request, controls, listener, summary).run(makeBench);
    } catch (const Interrupted&) {
        summary.state = RunState::Stopped;
    } catch (const Error& error) {
        fail(error.code(), error.what());
        summary.badInput = dynamic_cast<const InputError*>(&error) != nullptr;
    } catch (const std::exception& error) {
        fail("internal_error", concat("Tunewright has a bug (", error.what(), "); please report it."));
    }
    return summary;
}

} // namespace tw
