// The course of a request: open the study, greet the device, try a known-good kernel, run the loop, sum up.
#include "engine/tuning/tuning_run.h"

#include "engine/base/platform/clock.h"
#include "engine/base/unexpected.h"
#include "engine/study/live_tables.h"
#include "engine/trial/score.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/run_loop.h"
#include "engine/tuning/run_opening.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workers/known_good.h"

namespace tw {
namespace {

class Tuning {
public:
    Tuning(const TuningRequest& request, RunControls& controls, const RunListener& listener, RunSummary& summary)
        : request_(request), controls_(controls), listener_(listener), summary_(summary),
          opened_(request, Notices(listener.noticed)) {}

    void run(const BenchMaker& benchMaker) {
        BenchPlan plan = benchPlanFor(opened_.options);
        plan.preferredCpu = lastCpuOf(study_, opened_.options.device);
        plan.study = study_.path();
        plan.noticed = [this](const std::string& news) { listener_.noticed({Notice::Level::Warning, news}); };
        bench_ = benchMaker(std::move(plan));
        double startedAt = bench_->now() - (awakeSeconds() - startedAt_);
        while (makeRun(startedAt)) {
            isFirstRun_ = false;
            startedAt = bench_->now();
        }
    }

private:
    /// True if another run must follow.
    bool makeRun(double startedAt) {
        std::optional<RunLoop> loop;
        try {
            begin(loop, startedAt);
            loop->run();
            close(*loop, RunState::Finished);
            return loop->plan().spendsNext && !loop->plan().next.empty();
        } catch (const Interrupted&) {
            closeIfPossible(loop, RunState::Stopped);
            throw;
        } catch (const std::exception& exception) {
            // The disk may have been full for a moment only. Without a trial since the last time, it is rather a quota.
            const bool wasFull = isDiskFull(study_.path()) ||
                                 (errorOf(exception).code() == "disk_full" && loop && loop->tally().trials > 0);
            if (wasFull && loop && loop->stored().id != 0 && loop->plan().searches) {
                cutOff_ = loop->progress();
            }
            closeIfPossible(loop, RunState::Failed);
            if (!wasFull) {
                throw;
            }
        }
        // Whoever starts a run on a full disk is there to hear of it.
        if (!cutOff_) {
            refuseFullDisk(study_.path());
        }
        // Any write may be the one that finds the disk full, so the run was ended as if by a kill, and is resumed.
        waitForRoom(study_.path(), *cutOff_, *bench_, controls_, listener_);
        return true;
    }

    void begin(std::optional<RunLoop>& loop, double startedAt) {
        RunClock clock(*bench_, startedAt);
        Notices notices(listener_.noticed);
        Errands errands(*bench_, [this] {
            if (controls_.stop) {
                throw Interrupted();
            }
        });
        const DeviceInfo device = greet(errands, clock);
        const RunTerms terms = termsFor(study_, opened_.workload, opened_.options, *bench_, device);
        const RunConditions& conditions = terms.conditions;
        if (const auto warning = terms.timesLocally() ? emulationWarning() : std::nullopt) {
            notices.doubt(*warning);
        }
        if (const auto change = changeSinceLastRun(study_, terms.workload, conditions)) {
            notices.inform(*change);
        }
        const RunPlan plan = planRun(conditions, notices);
        loop.emplace(study_, *bench_, controls_, terms, plan, clock, notices, listener_.progressed);

        if (plan.firstRun != 0 || !isFirstRun_) {
            loop->helm().carryOn(liveRunOf(study_).progress);
        }
        for (const Control& control : isFirstRun_ ? request_.controls : std::vector<Control>()) {
            loop->helm().take(control);
        }
        if (!loop->hasWork()) {
            notices.inform({"The study's budget is spent; ", Remedy{Remedy::AddBudget}, "."});
        }

        study_.prune(); // What a killed run left.
        const Run unstored{.conditions = conditions};
        const BuildModule knownGood =
            knownGoodBuild(conditions.target, conditions.threads, study_.newModulePath(unstored));
        if (const StageReport last = tryKnownGoodKernel(errands, knownGood).back(); !last.ok) {
            throw WorkError(last.errorCode(), last.message);
        }
        loop->begin(device);
        listener_.started({study_.path(), loop->stored(), terms.workload.tasks});
    }

    DeviceInfo greet(Errands& errands, RunClock& clock) const {
        if (opened_.options.device != localDeviceKey) {
            clock.pause(); // A cluster's queue may take longer than the whole budget.
            DeviceInfo device = errands.hello();
            clock.resume();
            return device;
        }
        try {
            return errands.hello();
        } catch (const WorkError& error) {
            throw WorkError(StageReport{"runner"}.errorCode(), error.message());
        }
    }

    RunPlan planRun(const RunConditions& conditions, const Notices& notices) const {
        if (!isFirstRun_) {
            return planResumedRun(study_, conditions, {}); // The study has what is left, and what was added.
        }
        if (!request_.workload) {
            return request_.triesOnly ? planTries(study_, conditions)
                                      : planResumedRun(study_, conditions, request_.budget);
        }
        if (!request_.budget.empty()) {
            return {request_.budget};
        }
        const Budget fallback = defaultBudget(opened_.workload.tasks.tasks.size());
        notices.inform({"No budget was named, so this run takes ", durationText(*fallback.seconds), "."});
        return {fallback};
    }

    void close(RunLoop& loop, RunState state) {
        loop.close(state);
        study_.prune();
        mergeLog(study_);
        summary_.bests.clear();
        for (const Task& task : opened_.workload.tasks.tasks) {
            if (auto best = study_.best(task, loop.stored().conditions)) {
                summary_.bests.push_back(std::move(*best));
            }
        }
        addToSummary(loop);
    }

    void closeIfPossible(std::optional<RunLoop>& loop, RunState state) {
        try {
            if (loop) {
                close(*loop, state);
            }
        } catch (const Error&) {
            addToSummary(*loop); // The first error is the one to tell.
        }
    }

    void addToSummary(const RunLoop& loop) {
        summary_.trials += loop.tally().trials;
        summary_.failures += loop.tally().failures;
        summary_.elapsedSeconds += loop.stored().elapsedSeconds;
        for (const auto& [stage, seconds] : loop.stored().profile) {
            summary_.profile[stage] += seconds;
        }
    }

    const TuningRequest& request_;
    RunControls& controls_;
    const RunListener& listener_;
    RunSummary& summary_;
    double startedAt_ = awakeSeconds();
    OpenedRequest opened_;
    StudyWriter& study_ = *opened_.study;
    bool isFirstRun_ = true;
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
        summary.errorMessage = error.message();
        summary.badInput = dynamic_cast<const InputError*>(&exception) != nullptr;
    }
    return summary;
}

} // namespace tw
