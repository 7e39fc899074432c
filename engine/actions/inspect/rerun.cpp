#include "engine/actions/inspect/rerun.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/study/study_writer.h"
#include "engine/trial/facts.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/task_jobs.h"
#include "engine/workloads/workload.h"

#include <algorithm>
#include <array>
#include <map>

namespace tw {
namespace {

namespace fs = std::filesystem;

TuningOptions optionsForRerun(const Run& run, const RerunRequest& request) {
    TuningOptions options = optionsOf(run);
    request.adjust(options);
    validate(options);
    options.target = nameOf(run.conditions.target.isa);
    options.threads = run.conditions.threads;
    return options;
}

std::unique_ptr<Bench> benchForRerun(const Run& run, const TuningOptions& options) {
    BenchPlan plan = benchPlanFor(options);
    plan.preferredCpu = run.conditions.cpu;
    return makeBench(std::move(plan));
}

/// Tries trials of one run again. They share its workers, and each task's reference.
class RunAgain {
public:
    RunAgain(const Study& study, StudyWriter* writer, const StoredTrial& first, const RerunRequest& request)
        : study_(study), writer_(writer), run_(first.run), options_(optionsForRerun(run_, request)),
          bench_(benchForRerun(run_, options_)), errands_(*bench_, request.watcher),
          terms_(termsFor(study, first.workload, options_, *bench_, errands_.hello())) {
        const RunConditions& then = run_.conditions;
        if (terms_.conditions.cpu != then.cpu || terms_.conditions.target != then.target) {
            differences_.push_back(
                concat("The trial was made on another CPU or system: ", then.cpu, ", ", nameOf(then.target), "."));
        }
        if (terms_.conditions.generator != then.generator) {
            differences_.emplace_back(
                first.task.isOperator()
                    ? "The code generator has changed since the trial, so its config may mean other code."
                    : "The kernel's files or its compiler have changed since the trial; it is built as they are now.");
        }
    }

    std::int64_t run() const { return run_.id; }

    Rerun again(const StoredTrial& stored) {
        Rerun rerun{stored.trial, stored.trial.outcome, std::nullopt, differences_, {}, unitOf(stored.task).measured()};
        const bool stores = writer_ != nullptr && differences_.empty() && deservesRetry(rerun.before);
        Trial& trial = rerun.trial;
        trial.module = stores ? writer_->newModulePath(run_) : scratchModule();

        errands_.takeTurn(MachineUse::Building);
        const TaskJobs& jobs = prepared(stored.task);
        const BuildModule request = jobs.tunable().buildRequest(trial.config, trial.module);
        trial.module = request.module;
        const BuildReply built = errands_.build(request, jobs.buildTimeoutSeconds());
        const MeasureReply reply = built.outcome.ok() ? measure(jobs, built) : MeasureReply{built.outcome};
        bench_->releaseTurn();

        trial.outcome = reply.outcome;
        trial.seconds = reply.seconds;
        trial.samples = reply.samples;
        trial.finishedAt = 0;
        rerun.object = reply.outcome.ok() ? built.object : KernelObject();
        if (!stores || !built.outcome.ok()) {
            removeTree(std::exchange(trial.module, {}));
        }
        if (stores) {
            TrialRecord record{.trial = trial, .retryOf = trial.id};
            record.trial.command.clear();
            if (isTimeout(trial.outcome.status)) {
                record.timeoutSeconds =
                    trial.outcome.status == Status::RunTimeout ? jobs.runTimeoutSeconds() : jobs.buildTimeoutSeconds();
            }
            rerun.storedAs = writer_->addTrial(record, trial.outcome.ok() ? &built.object : nullptr);
        }
        return rerun;
    }

private:
    /// Each has a name of its own, since a system may keep a module of the same name loaded.
    fs::path scratchModule() {
        return scratch_.path() / concat(++scratchModules_, sharedLibrarySuffix(terms_.conditions.target.os));
    }

    const TaskJobs& prepared(const Task& task) {
        const auto [entry, isNew] = jobs_.try_emplace(task.id, terms_, task);
        TaskJobs& jobs = entry->second;
        for (const TrialRecord& record :
             isNew ? study_.history(task.id, run_.conditions) : std::vector<TrialRecord>()) {
            jobs.noteBaseline(study_, record.trial);
        }
        if (jobs.tunable().lacksReference()) {
            jobs.buildReference(*bench_, scratchModule(), [] {});
            errands_.waitUntil([&] { return !jobs.tunable().lacksReference(); });
        }
        return jobs;
    }

    /// Without the best time, so that a slow kernel is not cut short.
    MeasureReply measure(const TaskJobs& jobs, const BuildReply& built) {
        errands_.takeTurn(MachineUse::Timing);
        MeasureReply reply = errands_.measure(jobs.measure({built.module, built.object.symbol}));
        reply.outcome = joined(built.outcome, std::move(reply.outcome));
        if (std::string command = factOf(built.outcome, fact::command); !command.empty()) {
            setFact(reply.outcome, fact::command, std::move(command));
        }
        return reply;
    }

    const Study& study_;
    StudyWriter* writer_;
    Run run_;
    TuningOptions options_;
    WorkFolder scratch_;
    int scratchModules_ = 0;
    std::unique_ptr<Bench> bench_;
    Errands errands_;
    RunTerms terms_;
    /// With any, a new result cannot be ranked with the run's others.
    std::vector<std::string> differences_;
    std::map<std::string, TaskJobs> jobs_;
};

} // namespace

std::vector<Rerun> rerunTrials(const RerunRequest& request, const std::function<void(const Rerun&)>& onEach) {
    const Study study(request.study);
    std::optional<StudyWriter> writer;
    if (request.store && !study.isBeingTuned()) {
        writer.emplace(request.study);
    }
    std::vector<Rerun> reruns;
    std::optional<RunAgain> runner;
    for (const std::int64_t id : request.trials) {
        const StoredTrial stored(study, id);
        stored.requireBuildable();
        if (!runner || runner->run() != stored.run.id) {
            runner.emplace(study, writer ? &*writer : nullptr, stored, request);
        }
        Rerun& rerun = reruns.emplace_back(runner->again(stored));
        if (request.store && !rerun.storedAs) {
            rerun.notices.emplace_back(
                !deservesRetry(rerun.before)
                    ? "Nothing is stored: only a timeout, or a trial that was ended from outside, can be replaced."
                : writer ? "Nothing is stored, since it could not be compared with the other trials."
                         : "Nothing is stored while the study is being tuned.");
        }
        if (onEach) {
            onEach(rerun);
        }
    }
    return reruns;
}

double longerLimitFor(const Cause& cause) {
    constexpr double factor = 4;
    constexpr double forThoseCutShort = 60;
    return cause.limitSeconds ? factor * *cause.limitSeconds : forThoseCutShort;
}

void setLimit(TuningOptions& options, Status status, double seconds) {
    if (status == Status::BuildTimeout) {
        options.buildTimeoutSeconds = seconds;
    } else {
        options.runTimeoutSeconds = seconds;
    }
}

Fate fateOf(const Rerun& rerun) {
    return rerun.trial.outcome.ok()                         ? Fate::Passes
           : failedAlike(rerun.trial.outcome, rerun.before) ? Fate::FailsAsBefore
                                                            : Fate::FailsOtherwise;
}

std::string_view nameOf(Fate fate) {
    constexpr std::array names = {"passes", "fails_as_before", "fails_otherwise"};
    return names.at(static_cast<std::size_t>(fate));
}

std::string_view fateText(const Rerun& rerun) {
    constexpr std::array afterFailing = {"passes now", "fails as before", "fails in another way"};
    if (rerun.before.ok()) {
        return rerun.trial.outcome.ok() ? "passes again" : "fails now";
    }
    return afterFailing.at(static_cast<std::size_t>(fateOf(rerun)));
}

std::string resultText(const Rerun& rerun, NumberWording number) {
    return concat(rerun.unit.score(rerun.trial.seconds.value()).text(number), rerun.unit.ofTime ? " a call" : "");
}

std::string summaryOf(const std::vector<Rerun>& reruns) {
    const auto passed = std::ranges::count(reruns, Fate::Passes, fateOf);
    const auto alike = std::ranges::count(reruns, Fate::FailsAsBefore, fateOf);
    std::vector<std::string> parts;
    const auto add = [&](std::int64_t count, const char* one, const char* several) {
        if (count > 0) {
            parts.push_back(concat(count, " ", count == 1 ? one : several));
        }
    };
    add(passed, "passes now", "pass now");
    add(alike, "fails as before", "fail as before");
    add(std::ssize(reruns) - passed - alike, "fails in another way", "fail in another way");
    return concat("Reran ", countText(std::ssize(reruns), "trial"), parts.empty() ? "" : ": ", join(parts, ", "), ".");
}

} // namespace tw
