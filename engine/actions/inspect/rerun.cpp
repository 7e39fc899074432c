#include "engine/actions/inspect/rerun.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study_writer.h"
#include "engine/trial/facts.h"
#include "engine/tuning/diagnosis.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/run_plan.h"
#include "engine/workloads/workload.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Tries trials of one run again. They share its workers, and each task's reference.
class RunAgain {
public:
    RunAgain(const Study& study, StudyWriter* writer, const StoredTrial& first, const RerunRequest& request)
        : study_(study), writer_(writer), run_(first.run), options_(optionsOf(run_)), scratch_(run_.conditions.target) {
        request.adjust(options_);
        validate(options_);
        timing_ = timingFor(options_, first.workload, study_);
        bench_ = makeBench(options_, run_.conditions.cpu);
        bench_->watcher = request.watcher;
        compareConditions(first);
    }

    std::int64_t run() const { return run_.id; }

    Rerun again(const StoredTrial& stored) {
        Rerun rerun{stored.trial, stored.trial.outcome, std::nullopt, differences_};
        const bool stores = writer_ != nullptr && differences_.empty() && deservesRetry(rerun.before);
        Trial& trial = rerun.trial;
        trial.module = stores ? writer_->newModulePath(run_) : scratchModule();

        bench_->takeTurn(MachineUse::Building, [] {});
        const Tunable& tunable = prepared(stored.task);
        const BuildReply built =
            bench_->build({tunable.buildRequest(trial.config, trial.module)}, options_.buildTimeoutSeconds).front();
        const double limit = built.outcome.ok() ? runLimit(stored.task) : options_.buildTimeoutSeconds;
        const MeasureReply reply =
            built.outcome.ok() ? measure(stored, tunable, built, limit) : MeasureReply{built.outcome};
        bench_->releaseTurn();

        trial.outcome = reply.outcome;
        trial.seconds = reply.seconds;
        trial.samples = reply.samples;
        trial.finishedAt = 0;
        rerun.object = reply.outcome.ok() ? built.object : KernelObject();
        if (!stores || !built.outcome.ok()) {
            std::error_code absentIsFine;
            fs::remove(std::exchange(trial.module, {}), absentIsFine);
        }
        if (stores) {
            rerun.storedAs = store(trial, limit, built);
        }
        return rerun;
    }

private:
    void compareConditions(const StoredTrial& stored) {
        const DeviceInfo device = bench_->hello();
        const RunConditions& then = run_.conditions;
        targetFor(device, std::string(nameOf(then.target.isa))); // It throws if the device cannot run the code.
        if (device.cpu != then.cpu || device.target.os != then.target.os) {
            differences_.push_back(
                concat("The trial was made on another CPU or system: ", then.cpu, ", ", nameOf(then.target), "."));
        }
        const Workload& kind = workloadNamed(stored.task.kind);
        run_.conditions.target.os = device.target.os;
        if (kind.fingerprint(study_, stored.workload, bench_->buildFunction(kind.buildInput(), then.target).identity) !=
            then.generator) {
            differences_.emplace_back(
                stored.isOwnKernel()
                    ? "The kernel's files or its compiler have changed since the trial; it is built as they are now."
                    : "The code generator has changed since the trial, so its config may mean other code.");
        }
    }

    /// Each has a name of its own, since a system may keep a module of the same name loaded.
    fs::path scratchModule() {
        return scratch_.path().parent_path() /
               concat(++scratchModules_, sharedLibrarySuffix(run_.conditions.target.os));
    }

    const Tunable& prepared(const Task& task) {
        std::unique_ptr<Tunable>& tunable = tunables_[task.id];
        if (!tunable) {
            tunable = openTask(study_, run_, task);
            if (tunable->lacksReference()) {
                const BuildModule request = tunable->referenceRequest(scratchModule());
                tunable->takeReference(
                    request, bench_->build({request}, std::max(options_.buildTimeoutSeconds, 30.0)).front().outcome);
            }
        }
        return *tunable;
    }

    double runLimit(const Task& task) const {
        const std::vector<TrialRecord> history = study_.history(task.id, run_.conditions);
        const auto baseline = std::ranges::find_if(
            history, [](const TrialRecord& record) { return record.trial.baseline && record.trial.seconds; });
        return runTimeoutFor(options_, timing_, task,
                             baseline == history.end() ? std::nullopt : baseline->trial.seconds);
    }

    /// Without the best time, so that a slow kernel is not cut short.
    MeasureReply measure(const StoredTrial& stored, const Tunable& tunable, const BuildReply& built, double limit) {
        MeasureRequest request{
            stored.task.spec, stored.trial.threads, {built.module, built.object.symbol}, timing_, {}, limit};
        request.call = tunable.call();
        bench_->takeTurn(MachineUse::Timing, [] {});
        MeasureReply reply = bench_->measure(request);
        reply.outcome.log.insert(0, built.outcome.log);
        for (const auto& [name, value] : built.outcome.facts) {
            if (!reply.outcome.ok() || name == fact::command || name == compileFact) {
                setFact(reply.outcome, name, value);
            }
        }
        return reply;
    }

    std::int64_t store(const Trial& trial, double limit, const BuildReply& built) {
        TrialRecord record{trial};
        record.trial.command.clear();
        record.retryOf = trial.id;
        if (isTimeout(trial.outcome.status)) {
            record.timeoutSeconds = limit;
        }
        return writer_->addTrial(record, trial.outcome.ok() ? &built.object : nullptr);
    }

    const Study& study_;
    StudyWriter* writer_;
    Run run_;
    TuningOptions options_;
    TimingOptions timing_;
    ScratchModule scratch_;
    int scratchModules_ = 0;
    std::unique_ptr<Bench> bench_;
    /// With any, a new result cannot be ranked with the run's others.
    std::vector<std::string> differences_;
    std::map<std::string, std::unique_ptr<Tunable>> tunables_;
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

RebuiltKernel rebuildOwnKernel(const fs::path& study, std::int64_t trial, const fs::path& settingsFile) {
    const std::string need = concat("The study has no code of trial ", trial, " that it can vouch for");
    const auto adjust = [&](TuningOptions& options) {
        constexpr double patienceSeconds = 60;
        options.settingsFile = settingsFile;
        options.buildTimeoutSeconds = std::max(options.buildTimeoutSeconds, patienceSeconds);
    };
    Rerun rerun;
    try {
        rerun = std::move(rerunTrials({study, {trial}, adjust}).front());
    } catch (const Error& error) {
        throw WorkError("not_rebuilt", concat(need, ", and cannot build and check it again. ", error.what()));
    }
    if (const Outcome& outcome = rerun.trial.outcome; !outcome.ok()) {
        throw WorkError("not_rebuilt",
                        concat(need, ". Built again, it fails (", nameOf(outcome.status), "): ", outcome.message,
                               " Resume the study with a few more trials, then export."));
    }
    rerun.notices.insert(rerun.notices.begin(), concat(need, ", so it was built from its sources and checked again."));
    return {std::move(rerun.object.code), factOf(rerun.trial.outcome, compileFact), std::move(rerun.notices)};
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

std::string summaryOf(const std::vector<Rerun>& reruns) {
    const auto passed = std::ranges::count_if(reruns, [](const Rerun& rerun) { return rerun.trial.outcome.ok(); });
    const auto alike = std::ranges::count_if(
        reruns, [](const Rerun& rerun) { return failedAlike(rerun.trial.outcome, rerun.before); });
    std::vector<std::string> parts;
    const auto add = [&](std::int64_t count, const char* one, const char* several) {
        if (count > 0) {
            parts.push_back(concat(count, " ", count == 1 ? one : several));
        }
    };
    add(passed, "passes now", "pass now");
    add(alike, "fails as before", "fail as before");
    add(std::ssize(reruns) - passed - alike, "fails in another way", "fail in another way");
    return concat("Reran ", reruns.size(), reruns.size() == 1 ? " trial" : " trials", parts.empty() ? "" : ": ",
                  join(parts, ", "), ".");
}

} // namespace tw
