#include "engine/tuning/search_loop.h"

#include "engine/tuning/controls.h"
#include "engine/tuning/machine_limits.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <span>

namespace tw {
namespace {

constexpr std::int64_t trialsBetweenPrunings = 500;
/// Builders that are never idle would keep other tuners on this machine from timing.
constexpr double longestTurnSeconds = 5;

int batchSizeFor(const Bench& bench) {
    return std::clamp(std::max(2 * bench.capacity().builders, static_cast<int>(bench.deviceStatuses().size())), 8, 64);
}

} // namespace

SearchLoop::SearchLoop(RunContext& context)
    : context_(context), capacity_(context.bench.capacity()), batchSize_(batchSizeFor(context.bench)),
      planner_(context, batchSize_), pipeline_(context), recorder_(context) {}

void SearchLoop::run() {
    context_.progress.activity = Activity::Searching;
    const QScopedValueRollback<BackgroundWork*> background(context_.background, this);
    pipeline_.charge(capacity_);
    try {
        while (step()) {
        }
    } catch (const OutOfTime&) {
        giveUpTheRest();
    }
    context_.deadline.reset();
    context_.progress.queued = 0;
}

bool SearchLoop::step() {
    context_.heedControls();
    collect();
    carryOn();
    if (const std::optional<std::size_t> task = taskToSettle()) {
        settle(*task, true);
        keepHouse();
        return true;
    }
    refill();
    if (pipeline_.isEmpty()) {
        return !unsettled_.empty() || context_.steered || context_.controls.paused;
    }
    if (pipeline_.building() == 0) {
        context_.takeTurn(MachineUse::Timing);
        collect(); // A control may have come during that.
    }
    dispatch();
    pipeline_.wait([this] { return context_.steered; });
    return true;
}

void SearchLoop::carryOn() {
    if (capacity_.remote) {
        collect();
        dispatch();
        refill();
        context_.enter(pipeline_.timing() > 0 ? "time" : "build");
    }
}

void SearchLoop::comeToRest() {
    context_.bench.waitUntil(
        [this] { return pipeline_.building() + pipeline_.timing() == 0 || !context_.controls.paused; });
    collect();
    while (!unsettled_.empty() && context_.controls.paused) {
        settle(unsettled_.begin()->first, true);
    }
}

void SearchLoop::collect() {
    capacity_ = context_.bench.capacity();
    if (pipeline_.size() > 0) {
        pipeline_.charge(capacity_);
    }
    for (Attempt& attempt : pipeline_.takeFinished()) {
        recorder_.record(attempt);
        if (capacity_.remote) {
            // More is proposed before this is settled, so the tuner hears of it now, and again once it is corrected.
            const auto seconds = attempt.candidate ? std::optional(attempt.candidate->steadySeconds) : std::nullopt;
            context_.tasks[attempt.task].observe(attempt.config, seconds);
        }
        unsettled_[attempt.task].push_back(std::move(attempt));
    }
    planner_.update();
    for (const Attempt& attempt :
         pipeline_.takeWaiting([this](const Attempt& one) { return !planner_.isWanted(one); })) {
        planner_.giveBack(attempt);
    }
    context_.progress.queued = pipeline_.waiting();
}

bool SearchLoop::needsMore() {
    if (!capacity_.remote) {
        return pipeline_.isEmpty() && unsettled_.empty();
    }
    if (pipeline_.building() == 0) {
        context_.releaseTurn();
        buildingSince_ = context_.elapsed();
    }
    return pipeline_.size() < 2 * capacity_.devices + batchSize_ &&
           context_.elapsed() - buildingSince_ < longestTurnSeconds;
}

void SearchLoop::refill() {
    if (refilling_) {
        return;
    }
    const QScopedValueRollback within(refilling_, true);
    while (!context_.controls.paused && needsMore() && planner_.mayHaveMore()) {
        context_.takeTurn(MachineUse::Building);
        context_.enter("propose");
        planner_.update();
        std::vector<Attempt> batch = planner_.nextBatch();
        if (batch.empty()) {
            return;
        }
        try {
            for (const Attempt& attempt : batch) {
                context_.ensureBuilt(context_.tasks[attempt.task], {});
            }
        } catch (const OutOfTime&) {
            std::ranges::for_each(batch, [this](const Attempt& attempt) { planner_.giveBack(attempt); });
            throw;
        }
        context_.enter("build");
        pipeline_.add(std::move(batch));
        pipeline_.charge(capacity_);
    }
}

void SearchLoop::dispatch() {
    if (context_.controls.paused) {
        return;
    }
    if (pipeline_.building() == 0) {
        context_.enter(context_.timesLocally() ? "check" : "time");
    }
    pipeline_.dispatch(capacity_);
}

std::optional<std::size_t> SearchLoop::taskToSettle() const {
    for (const auto& [task, attempts] : unsettled_) {
        const auto threatens = [&search = context_.tasks[task]](const Attempt& attempt) {
            return attempt.candidate && threatensLead(search, *attempt.candidate);
        };
        if (!capacity_.remote && pipeline_.building() + pipeline_.timing() == 0 &&
            std::ranges::any_of(attempts, threatens)) {
            return task;
        }
    }
    if (!capacity_.remote && !pipeline_.isEmpty()) {
        return std::nullopt;
    }
    std::optional<std::size_t> fullest;
    for (const auto& entry : unsettled_) {
        const bool due = std::ssize(entry.second) >= batchSize_ ||
                         !pipeline_.holds([&](const Attempt& attempt) { return attempt.task == entry.first; });
        if (due && entry.second.front().baseline) {
            return entry.first; // It needs no control, and its task waits for it.
        }
        if (due && (!fullest || entry.second.size() > unsettled_.at(*fullest).size())) {
            fullest = entry.first;
        }
    }
    return fullest;
}

void SearchLoop::settle(std::size_t task, bool withControls) {
    const QScopedValueRollback whole(context_.defersPause, true);
    // More of the task's trials may be recorded meanwhile. These stay where they are until they are learnt from.
    const std::size_t count = unsettled_.at(task).size();
    std::vector<Candidate> candidates;
    for (const Attempt& attempt : unsettled_.at(task)) {
        if (attempt.candidate) {
            candidates.push_back(*attempt.candidate);
        }
    }
    if (!candidates.empty()) {
        settleBatch(context_, context_.tasks[task], candidates, withControls);
    }
    const double settlingSeconds = pipeline_.charge(capacity_) / static_cast<double>(count);
    std::vector<Attempt>& attempts = unsettled_.at(task);
    for (Attempt& attempt : std::span(attempts).first(count)) {
        const auto settled =
            std::ranges::find(candidates, attempt.candidate ? attempt.candidate->trial : 0, &Candidate::trial);
        attempt.costSeconds += settlingSeconds;
        planner_.learnFrom(attempt, attempt.candidate ? std::optional(settled->steadySeconds) : std::nullopt);
    }
    attempts.erase(attempts.begin(), attempts.begin() + static_cast<std::ptrdiff_t>(count));
    if (attempts.empty()) {
        unsettled_.erase(task);
    }
    planner_.renewFloor(task);
    context_.save();
}

void SearchLoop::keepHouse() {
    // Again at ever longer intervals, since the first may fall in a busy spell.
    if (context_.plan.searches && context_.elapsed() >= nextLimitsAt_ && !planner_.isOver()) {
        nextLimitsAt_ = std::max(4 * context_.elapsed(), 15.0);
        findLimits(context_);
        pipeline_.charge(capacity_);
        for (std::size_t task = 0; task < context_.tasks.size(); ++task) {
            planner_.renewFloor(task);
        }
    }
    if (context_.trials - prunedAtTrial_ >= trialsBetweenPrunings) {
        context_.study.prune({.inUse = pipeline_.modules()});
        prunedAtTrial_ = context_.trials;
    }
}

void SearchLoop::giveUpTheRest() {
    collect();
    for (const Attempt& attempt : pipeline_.takeAll()) {
        planner_.giveBack(attempt);
    }
    while (!unsettled_.empty()) {
        settle(unsettled_.begin()->first, false); // The final retiming will sort them out.
    }
    // What was asked for by hand is still owed.
    context_.steered = std::ranges::any_of(context_.tasks, [](const TaskSearch& task) { return !task.wanted.empty(); });
}

} // namespace tw
