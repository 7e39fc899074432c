#include "engine/tuning/run_loop.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/results/evaluation.h"
#include "engine/results/overall_gain.h"
#include "engine/study/live_tables.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/steering/progress_json.h"
#include "engine/workers/errands.h"

#include <algorithm>

namespace tw {
namespace {

constexpr double secondsBetweenListening = 0.1;
constexpr double secondsBetweenPublishing = 0.3;

int batchSizeFor(const Bench& bench) {
    return std::clamp(std::max(2 * bench.capacity().builders, static_cast<int>(bench.deviceStatuses().size())), 8, 64);
}

} // namespace

RunLoop::RunLoop(StudyWriter& study, Bench& bench, RunControls& controls, RunTerms terms, const RunPlan& plan,
                 RunClock clock, Notices notices, std::function<void(const Progress&)> progressed)
    : study_(study), bench_(bench), controls_(controls), progressed_(std::move(progressed)), terms_(std::move(terms)),
      plan_(plan), run_{.firstRun = plan.firstRun, .conditions = terms_.conditions}, clock_(std::move(clock)),
      notices_(std::move(notices)), turns_(bench, notices_),
      planner_(terms_, plan_, clock_, notices_, batchSizeFor(bench)), helm_(controls, plan_, planner_, notices_),
      bouts_(study, run_, bench, turns_),
      search_(study, run_, terms_, bench, clock_, planner_, turns_, bouts_, notices_),
      wholeModel_(study, run_, terms_, plan_, bench, clock_, planner_.tasks(), turns_, notices_) {
    clock_.carryOn(plan.spentSeconds);
    planner_.openTasks(study, run_);
}

bool RunLoop::hasWork() {
    return plan_.searches || plan_.triesOnly || planner_.hasRetries() || planner_.revisitsLeft() > 0 ||
           verificationSeconds(planner_.tasks(), plan_, clock_.elapsed()) > 0;
}

void RunLoop::begin(const DeviceInfo& device, std::int64_t inPlaceOf) {
    run_.workload = study_.addWorkload(terms_.workload);
    run_.budget = plan_.budget;
    run_.settings = settingsText(terms_.options);
    describeMachine(run_, device, study_);
    study_.addRun(run_, inPlaceOf);
    planner_.update();
    publish();
}

void RunLoop::run() {
    search_.restart();
    for (listen(); advance(); listen()) {
        if (bench_.now() - publishedAt_ >= secondsBetweenPublishing) {
            publish();
            requireNoEdit();
        }
        clock_.enter(turns_.isAwaited() ? "wait" : phase().stage());
        bench_.wait();
        clock_.enter("store");
    }
    turns_.release();
    if (!plan_.triesOnly) {
        accountForTasks();
    }
}

void RunLoop::requireNoEdit() {
    for (const TaskRun& task : planner_.tasks()) {
        task.jobs.tunable().harmlessSaves();
    }
}

void RunLoop::awaitMending(const std::function<bool()>& isMended) {
    constexpr double longestWaitSeconds = 600;
    bench_.abandon();
    awaitsMending_ = true;
    if (!clock_.isPaused()) {
        rest();
    }
    for (const double start = bench_.now(); !isMended(); bench_.wait()) {
        listen();
        if (bench_.now() - publishedAt_ >= secondsBetweenPublishing) {
            publish();
        }
        if (plan_.endsEarly || bench_.now() - start > longestWaitSeconds) {
            notices_.warn("The kernel's files were not mended, so the run has stopped. Resume it once they are.");
            throw Interrupted();
        }
    }
}

void RunLoop::listen() {
    if (bench_.now() - listenedAt_ >= secondsBetweenListening) {
        listenedAt_ = bench_.now();
        answerControls(study_, run_.id, [this](const ControlRow& row) {
            searchesAgain_ = helm_.take(controlOf(row)) || searchesAgain_;
            planner_.update();
            publish(); // With the answer, so that whoever hears the one can read the other.
        });
    }
    if (controls_.stop) {
        throw Interrupted();
    }
}

/// False once the run is over.
bool RunLoop::advance() {
    if (!isAwake()) {
        return true;
    }
    if (turns_.isHeld() && bench_.capacity().remote && !search_.isBuilding() && !bouts_.isBuilding()) {
        turns_.release();
    }
    endIfNearLimit();
    plan_.keptSeconds = wholeModel_.secondsToKeep();
    const bool pausing = controls_.paused;
    while (true) {
        const std::optional<double> deadline = phase().deadline();
        if (deadline && clock_.elapsed() > *deadline) {
            bench_.abandon();
            turns_.release();
            bouts_.forget();
            phase().giveUp();
        } else {
            // The search makes way as it does for a pause.
            const bool yields = &phase() == &search_ && !planner_.isOver() && wholeModel_.wantsFirstLook();
            phase().advance(pausing || yields);
            if (yields && !pausing && search_.isAtRest()) {
                wholeModel_.startFirstLook();
                timesWholeModel_ = true;
                continue;
            }
            if (pausing && phase().isAtRest()) {
                rest();
            }
            if (pausing || !phase().isOver()) {
                return true;
            }
        }
        if (!startNextPhase()) {
            return false;
        }
    }
}

RunPhase& RunLoop::phase() {
    if (timesWholeModel_) {
        return wholeModel_;
    }
    return verification_ ? static_cast<RunPhase&>(*verification_) : search_;
}

/// False if there is none.
bool RunLoop::startNextPhase() {
    const bool timedWholeModel = std::exchange(timesWholeModel_, false);
    publishedAt_ -= secondsBetweenPublishing;
    plan_.keptSeconds = wholeModel_.secondsToKeep();
    if (verification_ ? searchesAgain_ : timedWholeModel) {
        verification_.reset();
        search_.restart();
    } else if (!verification_) {
        searchesAgain_ = false;
        verification_.emplace(planner_.tasks(), plan_, clock_, bouts_, notices_);
    } else {
        timesWholeModel_ = !timedWholeModel && wholeModel_.startLastStage();
        return timesWholeModel_;
    }
    return true;
}

/// Not on the first measurement of the peak, which may have fallen in a busy spell.
void RunLoop::endIfNearLimit() {
    if (std::exchange(peaksSeen_, search_.peaksMeasured()) == search_.peaksMeasured() || peaksSeen_ < 2 ||
        !plan_.timeLimit() || !workloadNamed(terms_.workload.kind).runsWhole()) {
        return;
    }
    const std::optional<Headroom> before = std::exchange(headroom_, headroomOf(planner_.tasks(), peakOf(run_)));
    if (!headroom_ || planner_.isOver()) {
        return;
    }
    constexpr double atLimit = 1.05, leastGain = 1.01;
    const double ratio = headroom_->seconds / headroom_->limitSeconds;
    if (ratio <= atLimit || (ratio <= nearLimit && before && before->seconds < leastGain * headroom_->seconds)) {
        plan_.endsEarly = true;
        notices_.inform({"The model's kernels are ", limitText(ratio, run_.conditions.threads),
                         ", so the search ends early. A budget of trials is always spent."});
    }
}

void RunLoop::rest() {
    turns_.release();
    clock_.pause();
    awake_.reset();
    publish();
}

/// Ends a pause when the controls say so.
bool RunLoop::isAwake() {
    if (!clock_.isPaused()) {
        return true;
    }
    if (controls_.paused && !isReconnecting_) {
        bench_.releaseDevices();
    } else if (!std::exchange(isReconnecting_, true)) {
        awake_.emplace();
        publish();
        // The devices were given back, and a cluster's queue may take longer than the whole budget.
        bench_.run(HelloRequest(), {}, {}, [this](const RunReply&, int) {
            isReconnecting_ = false;
            clock_.resume();
        });
    }
    return false;
}

void RunLoop::publish() {
    publishedAt_ = bench_.now();
    run_.elapsedSeconds = clock_.enter("store");
    run_.profile = clock_.profile;
    run_.budget = plan_.budget;
    run_.warnings = notices_.doubts();

    const bool isPaused = clock_.isPaused() && !isReconnecting_;
    progress_ = {.activity = awaitsMending_       ? Activity::WaitingForSave
                             : isPaused           ? Activity::Paused
                             : turns_.isAwaited() ? Activity::WaitingForTurn
                             : timesWholeModel_   ? Activity::TimingModel
                             : verification_      ? Activity::Verifying
                                                  : Activity::Searching,
                 .trials = planner_.carriedTrials + tally().trials - tally().retries,
                 .failures = planner_.carriedFailures + tally().failures,
                 .elapsedSeconds = clock_.elapsed(),
                 .secondsLeft = isFinished_ ? 0 : phase().secondsLeft(),
                 .trialsPerSecond = isPaused ? 0 : rate_.after(clock_.elapsed(), tally().trials),
                 .budget = plan_.budget,
                 .nextBudget = plan_.next,
                 .peak = peakOf(run_),
                 .queued = search_.queued(),
                 .workers = bench_.workers(),
                 .devices = bench_.deviceStatuses()};
    if (terms_.isOfProgram()) {
        const std::string running = bench_.printedSoFar();
        progress_.output = lastLinesOf(running.empty() ? tally().lastLog : running, 4096);
    }
    const std::optional<Estimate> estimate = describeTasks();
    publishRun(study_, run_, jsonOf(progress_), bench_.takeSpans(), estimate);
    progressed_(progress_);
}

/// Returns the estimate for the whole workload.
std::optional<Estimate> RunLoop::describeTasks() {
    std::vector<Share> shares;
    for (const TaskRun& task : planner_.tasks()) {
        const std::optional<Estimate> own = estimateOf({{1, &task.contest.standing()}});
        progress_.tasks.push_back({task.task.id, task.contest.bestSeconds(), own ? own->baselineSeconds : std::nullopt,
                                   planner_.isOpen(task), task.skipped, task.favoured, task.proposer.pins(),
                                   task.proposer.edits()});
        shares.push_back({task.task.count, &task.contest.standing()});
    }
    if (const TaskRun* task = phase().taskInHand() == nullptr ? tally().lastTask : phase().taskInHand()) {
        progress_.task = task->task.id;
        progress_.taskIndex = static_cast<int>(task->position);
        progress_.currentSeconds = task == tally().lastTask ? tally().lastSeconds : std::nullopt;
        progress_.currentGflops = gflopsOf(task->task.flop, progress_.currentSeconds);
        progress_.bestSeconds = task->contest.bestSeconds();
        progress_.bestGflops = gflopsOf(task->task.flop, progress_.bestSeconds);
    }
    const std::optional<Estimate> total = timesAddUp(transformed(planner_.tasks(), &TaskRun::task))
                                              ? estimateOf(shares, otherLayersSecondsOf(run_))
                                              : std::nullopt;
    if (total) {
        progress_.estimatedSeconds = total->seconds;
        progress_.estimatedBaselineSeconds = total->baselineSeconds;
    }
    return total;
}

void RunLoop::accountForTasks() {
    const TaskRuns& tasks = planner_.tasks();
    const auto count = [&](auto holds) { return std::ranges::count_if(tasks, holds); };
    const auto failed = count([](const TaskRun& task) { return task.isTried() && !task.contest.bestSeconds(); });
    if (failed > 0 && failed == count(&TaskRun::isTried)) {
        const std::optional<Outcome>& failure = tally().lastFailure;
        const std::string printed = failure && terms_.isOfProgram() ? lastLinesOf(trimmed(failure->log), 1000) : "";
        throw WorkError("no_trial_succeeded",
                        failure ? Message("No trial succeeded (", nameOf(failure->status),
                                          "): ", storedMessage(failure->message), printed.empty() ? "" : outputHeading,
                                          printed)
                                : Message("No trial has succeeded; the failed trials give the causes."));
    }
    if (const auto missed = count([](const TaskRun& task) { return !task.isTried() && !task.skipped; }); missed > 0) {
        notices_.warn({"The budget ended before ", missed, " of ", tasks.size(),
                       " tasks had a trial; resume the study with more."});
    }
    if (const std::int64_t left = planner_.revisitsLeft(); left > 0) {
        notices_.warn({"The budget ended before ", left,
                       " configs from before the edit were built again; resume the study to do so."});
    }
    if (tally().untimed > 0) {
        notices_.inform({tally().untimed, " of ", countText(tally().trials, "trial"),
                         " had the same code as an earlier one, and kept its result."});
    }
    if (failed > 0) {
        notices_.warn(
            {"No trial succeeded for ", failed, " of ", tasks.size(), " tasks; the failed trials give the causes."});
    }
}

void RunLoop::close(RunState state) {
    bench_.abandon();
    if (run_.id != 0) {
        // A run that did not search leaves the budget as it found it: spent, or still to be resumed.
        const RunState asFound = plan_.leavesBudget ? RunState::Stopped : RunState::Finished;
        run_.state = plan_.searches ? state : asFound;
        isFinished_ = state == RunState::Finished;
        publish();
    }
}

} // namespace tw
