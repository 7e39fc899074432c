// The course of a request: open the study, greet the device, try a known-good kernel, run the loop, sum up.
#include "engine/tuning/tuning_run.h"

#include "engine/base/platform/clock.h"
#include "engine/base/unexpected.h"
#include "engine/study/live_tables.h"
#include "engine/trial/byte_products.h"
#include "engine/trial/score.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/precision/mix_search.h"
#include "engine/tuning/precision/precision_stage.h"
#include "engine/tuning/run_loop.h"
#include "engine/tuning/run_opening.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workers/known_good.h"
#include "engine/workloads/model/model_workload.h"

namespace tw {
namespace {

class Tuning {
public:
    Tuning(const TuningRequest& request, RunControls& controls, const RunListener& listener, RunSummary& summary)
        : request_(request), controls_(controls), listener_(listener), summary_(summary),
          opened_(request, Notices(listener.noticed)) {}

    void run(const BenchMaker& benchMaker) {
        requireFitDevice(opened_.workload, opened_.options);
        BenchPlan plan = benchPlanFor(opened_.options);
        plan.preferredCpu = lastCpuOf(study_, opened_.options.device);
        plan.study = study_.path();
        plan.noticed = [this](const std::string& news) { listener_.noticed({Notice::Level::Warning, news}); };
        bench_ = benchMaker(std::move(plan));
        double startedAt = bench_->now() - (awakeSeconds() - startedAt_);
        while (makeRun(startedAt)) {
            startedAt = bench_->now();
        }
    }

private:
    /// True if another run must follow.
    bool makeRun(double startedAt) {
        std::optional<RunLoop> loop;
        try {
            if (!runUnlessEdited(loop, startedAt)) {
                if (loop && loop->stored().id != 0) {
                    close(*loop, loop->plan().endsEarly ? RunState::Finished : RunState::Stopped);
                }
                return true;
            }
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

    /// False if the user has saved another version, which the next run is to carry on with. A mistake that comes with
    /// a save is waited out, since whoever made it is there to mend it.
    bool runUnlessEdited(std::optional<RunLoop>& loop, double startedAt) {
        try {
            begin(loop, startedAt);
            loop->run();
            return true;
        } catch (const FilesEdited&) {
            wasEdited_ = true;
            refuseEndlessEdits(loop ? loop->tally().trials : 0);
        } catch (const Error& error) {
            const bool isLive = loop && loop->stored().id != 0;
            const bool isOfFiles = isLive ? error.code() == "no_trial_succeeded" || error.code() == "no_reference"
                                          : dynamic_cast<const InputError*>(&error) != nullptr && ++failedStarts_ < 10;
            if (!wasEdited_ || !isOfFiles) {
                throw;
            }
            if (isLive) {
                tellOfMistake(error.message());
                loop->awaitMending([&] { return wasSavedAgain(*loop); });
            }
        }
        bench_->abandon();
        if (loop && loop->stored().id != 0) {
            awaitSoundFiles(*loop);
        } else {
            bench_->wait();
            mistakeInFiles();
        }
        return false;
    }

    /// A program that writes one of its own sources would start the run again for ever.
    void refuseEndlessEdits(std::int64_t trials) {
        constexpr int mostFruitlessEdits = 10;
        fruitlessEdits_ = trials > 1 ? 0 : fruitlessEdits_ + 1;
        if (fruitlessEdits_ == mostFruitlessEdits &&
            std::ranges::any_of(opened_.workload.tasks.tasks, &Task::isProgram)) {
            throw Error("files_keep_changing", "The program's files changed ten times before a second trial was done; "
                                               "if a command writes one of its sources, have it write that to {dir}.");
        }
    }

    static bool wasSavedAgain(RunLoop& loop) {
        try {
            loop.requireNoEdit();
            return false;
        } catch (const FilesEdited&) {
            return true;
        }
    }

    /// Reads the workload anew, and gives what would keep a run of it from starting.
    std::optional<Message> mistakeInFiles() {
        try {
            opened_.workload = workloadNamed(opened_.workload.kind).resumed(opened_.workload, {});
            termsFor(study_, opened_.workload, opened_.options, *bench_, device_);
            return std::nullopt;
        } catch (const Error& error) {
            return error.message();
        }
    }

    void awaitSoundFiles(RunLoop& loop) {
        // An editor takes a moment to save, during which a file may be missing or empty.
        constexpr double secondsBetweenLooks = 0.2;
        double lookedAt = bench_->now();
        std::string last;
        std::string told;
        loop.awaitMending([&] {
            if (bench_->now() - lookedAt < secondsBetweenLooks) {
                return false;
            }
            lookedAt = bench_->now();
            const std::optional<Message> mistake = mistakeInFiles();
            const std::string now = mistake ? mistake->text() : "";
            if (mistake && now == last && now != told) {
                told = now;
                tellOfMistake(*mistake);
            }
            last = now;
            return !mistake;
        });
    }

    void tellOfMistake(const Message& mistake) const {
        listener_.noticed({Notice::Level::Warning, {"The run waits until this is mended and saved. ", mistake}});
    }

    void begin(std::optional<RunLoop>& loop, double startedAt) {
        RunClock clock(*bench_, startedAt);
        Notices notices(listener_.noticed);
        Errands errands(*bench_, [this] {
            if (controls_.stop) {
                throw Interrupted();
            }
        });
        const DeviceInfo& device = device_ = greet(errands, clock);
        if (opened_.options.maxError && isFirstRun_ && !request_.triesOnly) {
            clock.pause();
            choosePrecisions(notices);
            clock.resume();
        }
        const RunTerms terms = termsFor(study_, opened_.workload, opened_.options, *bench_, device);
        const RunConditions& conditions = terms.conditions;
        if (const auto warning = terms.timesLocally() ? emulationWarning() : std::nullopt) {
            notices.doubt(*warning);
        }
        if (const auto change = changeSinceLastRun(study_, terms.workload, conditions)) {
            notices.inform(*change);
        }
        const RunPlan plan = choosing_ ? choosing_->plan() : planRun(conditions, notices);
        loop.emplace(study_, *bench_, controls_, terms, plan, clock, notices, listener_.progressed);

        loop->requireNoEdit();
        if (workloadNamed(terms.workload.kind).buildInput() == BuildInput::Source &&
            termsFor(study_, opened_.workload, opened_.options, *bench_, device).conditions != conditions) {
            throw FilesEdited(); // Before the tasks began to watch.
        }
        if (!request_.workload || !isFirstRun_) {
            loop->helm().keepEdits(liveRunOf(study_).progress);
        }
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
        if (!terms.isOfProgram()) {
            requireSoundStages(errands, conditions);
        }
        loop->begin(device, choosing_ ? choosing_->runId() : 0);
        choosing_.reset();
        isFirstRun_ = isFirstRun_ && request_.triesOnly;
        failedStarts_ = 0;
        listener_.started({study_.path(), loop->stored(), terms.workload.tasks});
    }

    /// Replaces the workload by its fastest mix within the error budget, unless it is that already.
    void choosePrecisions(const Notices& notices) {
        TuningOptions options = opened_.options;
        if (options.target.empty()) {
            options.target = nameOf(usualTarget(withByteProducts(device_.target, device_.features), true));
        }
        const auto termsOf = [&](const WorkloadRecord& model) {
            return termsFor(study_, model, options, *bench_, device_);
        };
        if (!request_.workload) {
            const WorkloadRecord& stored = opened_.workload;
            if (!needsMixSearch(stored, options, opened_.resumedOptions, termsOf(stored).conditions)) {
                return;
            }
            const ModelOptions sizes = sizesOf(stored);
            opened_.workload = modelWorkload().read({stored.source, sizes.dims, sizes.shapes});
        }
        RunTerms terms = termsOf(opened_.workload);
        terms.options = opened_.options;
        opened_.workload =
            choosing_.emplace(study_, controls_, listener_, planRun(terms.conditions, notices)).run(terms);
    }

    void requireSoundStages(Errands& errands, const RunConditions& conditions) {
        const Run unstored{.conditions = conditions};
        const BuildModule knownGood =
            knownGoodBuild(conditions.target, conditions.threads, study_.newModulePath(unstored));
        if (const StageReport last = tryKnownGoodKernel(errands, knownGood).back(); !last.ok) {
            throw WorkError(last.errorCode(), last.message);
        }
    }

    DeviceInfo greet(Errands& errands, RunClock& clock) const {
        if (DeviceName(opened_.options.device).machine != localDeviceKey) {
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
        const Budget fallback = defaultBudget(opened_.workload.tasks.tasks);
        notices.inform({"No budget was named, so this run takes ",
                        fallback.seconds ? durationText(*fallback.seconds) : countText(*fallback.trials, "trial"),
                        "."});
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
            if (choosing_) {
                choosing_->close(state);
            } else if (loop) {
                close(*loop, state);
            }
        } catch (const Error&) {
            if (loop) {
                addToSummary(*loop); // The first error is the one to tell.
            }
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
    /// Until a run has taken on what the request asks for.
    bool isFirstRun_ = true;
    bool wasEdited_ = false;
    /// In a row.
    int fruitlessEdits_ = 0;
    /// In a row, each by a save that was under way.
    int failedStarts_ = 0;
    DeviceInfo device_;
    /// Until the tuning has taken its place.
    std::optional<PrecisionStage> choosing_;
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
