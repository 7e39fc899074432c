#include "engine/tuning/search.h"

#include "engine/tuning/machine.h"
#include "engine/tuning/steering/live_run.h"

#include <algorithm>

namespace tw {

Search::Search(StudyWriter& study, Run& run, const RunTerms& terms, Bench& bench, RunClock& clock, Planner& planner,
               Turns& turns, BoutRunner& bouts, Notices& notices)
    : study_(study), run_(run), terms_(terms), bench_(bench), clock_(clock), planner_(planner), turns_(turns),
      bouts_(bouts), notices_(notices), pipeline_(study, run, bench), recorder_(study, run, clock, notices) {}

void Search::advance(bool pausing) {
    capacity_ = bench_.capacity();
    while (step(pausing)) {
    }
}

/// True if it changed something that may let more happen at once.
bool Search::step(bool pausing) {
    collect();
    if (settling_ && bouts_.advance(*settling_)) {
        finishSettling();
        // Again at ever longer intervals, since the first may fall in a busy spell.
        if (planner_.searches() && !terms_.conditions.onGpu() && !terms_.isOfProgram() &&
            clock_.elapsed() >= nextLimitsAt_ && !planner_.isOver() && !pausing) {
            nextLimitsAt_ = std::max(4 * clock_.elapsed(), 15.0);
            limits_ = Limits::OtherLayersDue;
        }
        return true;
    }
    findLimits();
    if (TaskRun* task = usesHome() ? nullptr : taskToSettle(pausing)) {
        startSettling(*task);
        return true;
    }
    return !pausing && (capacity_.remote || !usesHome()) && (dispatch() || refill());
}

void Search::collect() {
    if (pipeline_.size() > 0) {
        charge();
    }
    for (Attempt& attempt : pipeline_.takeFinished()) {
        TaskRun& task = *attempt.task;
        const bool wasHopeless = task.hopeless;
        recorder_.record(attempt);
        if (task.hopeless != wasHopeless) {
            planner_.reconsider(&task);
        }
        if (capacity_.remote) {
            // More is proposed before this is settled, so the tuner hears of it now, and again once it is corrected.
            task.proposer.observe(attempt.config, attempt.steadySeconds());
        }
        unsettled_[task.position].push_back(std::move(attempt));
    }
    planner_.update();
    for (const Attempt& attempt :
         pipeline_.takeWaiting([this](const Attempt& one) { return !planner_.isWanted(one); })) {
        planner_.giveBack(attempt);
    }
}

bool Search::dispatch() {
    // A build must not disturb a timing.
    const bool mayTime =
        capacity_.remote || (!isBuilding() && pipeline_.waiting() > 0 && turns_.take(MachineUse::Timing));
    return mayTime && pipeline_.dispatch(capacity_, [this](Attempt& attempt) { return planner_.admits(attempt); });
}

bool Search::refill() {
    // Builders that are never idle would keep other tuners on this machine from timing.
    constexpr double longestTurnSeconds = 5;
    if (!turns_.isHeld()) {
        buildingSince_ = clock_.elapsed();
    }
    const bool needsMore = capacity_.remote ? pipeline_.size() < 2 * capacity_.devices + planner_.batchSize() &&
                                                  clock_.elapsed() - buildingSince_ < longestTurnSeconds
                                            : pipeline_.size() == 0 && isAtRest();
    if (!needsMore || !planner_.mayHaveMore() || !turns_.take(MachineUse::Building)) {
        return false;
    }
    clock_.enter("propose");
    std::vector<Attempt> batch = planner_.nextBatch();
    clock_.enter("build");
    pipeline_.add(std::move(batch));
    clock_.enter("store");
    charge();
    return true;
}

TaskRun* Search::taskToSettle(bool pausing) {
    const bool isQuiet = pipeline_.building() + pipeline_.timing() == 0;
    const std::vector<Attempt>* fullest = nullptr;
    for (const auto& [position, attempts] : unsettled_) {
        TaskRun* task = attempts.front().task;
        if (isQuiet && (pausing || (!capacity_.remote && std::ranges::any_of(attempts, threatensLead)))) {
            return task;
        }
        const bool due = capacity_.remote ? std::ssize(attempts) >= planner_.batchSize() || !pipeline_.holds(*task)
                                          : isQuiet && pipeline_.size() == 0;
        if (due && attempts.front().baseline) {
            return task; // It needs no control, and its task waits for it.
        }
        if (due && (fullest == nullptr || attempts.size() > fullest->size())) {
            fullest = &attempts;
        }
    }
    return fullest == nullptr ? nullptr : fullest->front().task;
}

void Search::startSettling(TaskRun& task) {
    settling_.emplace(std::move(unsettled_.extract(task.position).mapped()), clock_, notices_);
}

void Search::finishSettling() {
    std::vector<Attempt> batch = settling_->finish();
    settling_.reset();
    const double settlingSeconds = charge() / static_cast<double>(batch.size());
    for (Attempt& attempt : batch) {
        attempt.costSeconds += settlingSeconds;
        planner_.learnFrom(attempt);
    }
    renewFloor(*batch.front().task);
    pruneIfDue(*batch.front().task);
}

void Search::pruneIfDue(TaskRun& task) {
    constexpr std::int64_t trialsBetweenPrunings = 500;
    // One folder of a program may hold a whole build tree.
    constexpr double secondsBetweenPruningFolders = 1;
    const bool isProgram = task.task.isProgram();
    if (tally().trials - prunedAtTrial_ < trialsBetweenPrunings &&
        (!isProgram || clock_.elapsed() - prunedAt_ < secondsBetweenPruningFolders)) {
        return;
    }
    ModuleLimits limits{.inUse = pipeline_.modules()};
    for (const std::int64_t trial : isProgram ? task.contest.board.trials() : std::vector<std::int64_t>()) {
        limits.inUse.insert(task.contest.board.find(trial)->module);
    }
    study_.prune(limits);
    prunedAtTrial_ = tally().trials;
    prunedAt_ = clock_.elapsed();
}

void Search::findLimits() {
    if (limits_ == Limits::OtherLayersDue) {
        if (workloadNamed(terms_.workload.kind).runsWhole() && otherLayersSecondsOf(run_) == 0) {
            if (!turns_.take(MachineUse::Building)) {
                return;
            }
            clock_.enter("start");
            reckonOtherLayers(run_, terms_.workload, study_);
        }
        limits_ = Limits::PeakDue;
    }
    if (limits_ != Limits::PeakDue || !turns_.take(MachineUse::Timing)) {
        return;
    }
    limits_ = Limits::Measuring;
    bench_.runAtHome(PeakRequest{run_.conditions.target, run_.conditions.threads}, {"peak"},
                     [this](const RunReply& reply) {
                         if (const auto& peak = std::get<PeakReply>(reply); peak.outcome.ok() && peak.flops > 0) {
                             raisePeak(run_, {peak.flops / 1e9, peak.bytesPerSecond / 1e9});
                             ++peaksMeasured_;
                         }
                         limits_ = Limits::Known;
                         chargedAt_ = clock_.elapsed();
                         for (TaskRun& task : planner_.tasks()) {
                             renewFloor(task);
                         }
                     });
}

void Search::renewFloor(TaskRun& task) {
    if (const std::optional<double> seconds = floorSecondsOf(task, peakOf(run_))) {
        planner_.setFloor(task, *seconds);
    }
}

double Search::charge() {
    const double now = clock_.elapsed();
    return pipeline_.charge(now - std::exchange(chargedAt_, now), capacity_);
}

bool Search::isAtRest() const {
    return pipeline_.building() + pipeline_.timing() == 0 && unsettled_.empty() && !usesHome();
}

bool Search::isOver() const {
    return isAtRest() && pipeline_.size() == 0 && !planner_.mayHaveMore();
}

void Search::giveUp() {
    collect();
    for (const Attempt& attempt : pipeline_.takeAll()) {
        planner_.giveBack(attempt);
    }
    limits_ = Limits::Known;
    while (settling_ || !unsettled_.empty()) {
        if (!settling_) {
            startSettling(*unsettled_.begin()->second.front().task);
        }
        finishSettling();
    }
}

const char* Search::stage() const {
    if (bouts_.isBuilding() || (!usesHome() && pipeline_.timing() == 0)) {
        return "build";
    }
    if (usesHome()) {
        return settling_ ? "control" : "start";
    }
    return terms_.timesLocally() ? "check" : "time";
}

} // namespace tw
