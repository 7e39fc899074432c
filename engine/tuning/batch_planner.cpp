#include "engine/tuning/batch_planner.h"

#include "engine/base/text.h"
#include "engine/trial/choices.h"
#include "engine/trial/facts.h"
#include "engine/tuning/contest/verification.h"
#include "engine/tuning/machine_limits.h"

#include <algorithm>

namespace tw {

using Origin = Attempt::Origin;

BatchPlanner::BatchPlanner(RunContext& context, int batchSize)
    : context_(context), batchSize_(batchSize), scheduler_(context.workloadTasks, {}, batchSize) {
    const std::vector<Task>& tasks = context.workloadTasks;
    context.tasks.reserve(tasks.size());
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        context.tasks.emplace_back(tasks[index], context.run.conditions, context.options,
                                   TunerOptions{context.options.seed + index, transfer_, tasks[index].id});
        takeInHistory(index);
    }
    context.progress.taskCount = static_cast<int>(tasks.size());
}

void BatchPlanner::takeInHistory(std::size_t index) {
    TaskSearch& task = context_.tasks[index];
    const RunConditions& conditions = context_.run.conditions;
    const std::vector<TrialRecord> history = context_.study.history(task.task().id, conditions);
    if (const auto best = context_.study.best(task.task(), conditions)) {
        task.follow(best->standing);
        // A winner whose code is lost is built and timed again, so that what is exported has been timed.
        task.verified =
            context_.plan.triesOnly || (context_.study.isSettled(*best) && context_.study.kernel(best->trial.id));
    }
    std::map<std::int64_t, const TrialRecord*> failures;
    for (const TrialRecord& record : history) {
        const Trial& trial = record.trial;
        task.count(trial);
        const std::optional<double> seconds =
            mayWin(trial.config, task.task(), conditions) ? record.steadySeconds() : std::nullopt;
        task.observe(trial.config, seconds);
        if (context_.plan.firstRun != 0 && trial.run >= context_.plan.firstRun && !record.retryOf) {
            scheduler_.record(index, seconds, 0);
            ++context_.progress.trials;
            context_.progress.failures += trial.outcome.ok() ? 0 : 1;
        } else {
            scheduler_.recordEarlier(index, seconds);
        }
        if (seconds) {
            task.board.add({trial.id, trial.config, trial.baseline, *trial.seconds, *seconds});
        } else if (!trial.seconds) {
            failures[trial.id] = &record;
        }
        failures.erase(record.retryOf.value_or(0));
    }
    for (const auto& [id, record] : failures) {
        if (!context_.plan.triesOnly && deservesRetry(task, *record)) {
            retries_.push_back({index, record->trial.config, Origin::Retry, record->trial.baseline, id});
        }
    }
    if (history.size() > 1) {
        tasksWithHistory_.push_back(index);
    }
}

bool BatchPlanner::deservesRetry(const TaskSearch& task, const TrialRecord& record) const {
    const Status status = record.trial.outcome.status;
    if (record.timeoutSeconds) {
        const bool ofBuild = status == Status::BuildTimeout;
        return (ofBuild ? context_.options.buildTimeoutSeconds : context_.runTimeout(task)) > *record.timeoutSeconds;
    }
    return status != Status::WrongResult && status != Status::InvalidConfig && !record.retryOf &&
           factOf(context_.study.trial(record.trial.id)->outcome, fact::endedBy) == "outside";
}

void BatchPlanner::learnFromEarlierRuns() {
    for (const std::filesystem::path& file : context_.options.warmStart) {
        const int used = warmStart(Study(file), context_.run.conditions, *transfer_, context_.tasks);
        if (used > 0) {
            context_.inform(concat("Warm start: learnt from ", used, " trials of '", file, "'."));
        } else {
            context_.warn(concat("'", file, "' has no trial for this target and version, so it gives no warm start."));
        }
        context_.takeTurn(MachineUse::Building);
    }
    for (const std::size_t index : tasksWithHistory_) {
        context_.tasks[index].wakeTuner();
        context_.takeTurn(MachineUse::Building);
    }
    learnt_ = true;
}

void BatchPlanner::update() {
    followSteering();
    updateLimits();
    for (std::size_t index = 0; index < context_.tasks.size(); ++index) {
        context_.tasks[index].open = scheduler_.standing(index) == TaskStanding::Open;
    }
}

void BatchPlanner::followSteering() {
    if (std::exchange(context_.steered, false)) {
        dry_ = false;
        reserve_.reset();
    }
    for (std::size_t index = 0; index < context_.tasks.size(); ++index) {
        TaskSearch& task = context_.tasks[index];
        if (!std::exchange(task.steered, false)) {
            continue;
        }
        dry_ = false;
        scheduler_.favour(index, task.favoured);
        if (task.skipped || task.hopeless) {
            scheduler_.skip(index);
        } else {
            scheduler_.reopen(index);
        }
    }
}

void BatchPlanner::updateLimits() {
    const Budget& budget = context_.plan.budget;
    if (!reserve_) {
        reserve_ = verificationSeconds(context_);
    }
    const double reserve = *reserve_;
    searchEnd_.reset();
    // However short the time, a run makes one trial, and baselines come before the verification.
    const auto isSeenTo = [](const TaskSearch& task) { return task.tried || task.skipped; };
    if (budget.seconds && context_.plan.searches && std::ranges::any_of(context_.tasks, &TaskSearch::tried)) {
        searchEnd_ = *budget.seconds - (std::ranges::all_of(context_.tasks, isSeenTo) ? reserve : 0);
    }
    // Abandoning a trial costs the runner its references, so one that ends soon after is waited for.
    const bool byHand = outstandingByHand_ > 0 || std::ranges::any_of(context_.tasks, [](const TaskSearch& task) {
                            return !task.wanted.empty();
                        });
    context_.deadline = searchEnd_ && !byHand ? std::optional(*searchEnd_ + 0.04 * *budget.seconds) : std::nullopt;
    scheduler_.setLimits({budget.trials, budget.trialsPerTask, searchEnd_, budget.earlyStopping});

    const std::optional<double> search = context_.plan.searches ? scheduler_.secondsLeft(context_.elapsed()) : 0;
    const auto byClock = budget.seconds ? std::optional(*budget.seconds - context_.elapsed()) : std::nullopt;
    context_.expectEndIn(search ? std::min(*search + reserve, byClock.value_or(*search + reserve)) : byClock);
}

bool BatchPlanner::isOver() const {
    return context_.controls.finishEarly || (searchEnd_ && context_.elapsed() >= *searchEnd_);
}

std::vector<Attempt> BatchPlanner::nextBatch() {
    std::vector<Attempt> batch = attemptsByHand();
    if (batch.empty() && !isOver()) {
        batch = nextRetries();
    }
    if (batch.empty() && !isOver() && context_.plan.searches) {
        batch = nextRound();
    }
    dry_ = batch.empty();
    return batch;
}

Attempt BatchPlanner::baselineOf(std::size_t index) {
    awaited_.insert(index);
    return {index, context_.tasks[index].baseline(), Origin::Baseline, true};
}

std::vector<Attempt> BatchPlanner::attemptsByHand() {
    std::vector<Attempt> batch;
    for (std::size_t index = 0; index < context_.tasks.size(); ++index) {
        TaskSearch& task = context_.tasks[index];
        if (task.wanted.empty() || awaited_.contains(index)) {
            continue;
        }
        if (!task.tried) {
            scheduler_.addOutstanding(index);
            batch.push_back(baselineOf(index));
            continue;
        }
        for (Config& config : std::exchange(task.wanted, {})) {
            scheduler_.addOutstanding(index);
            task.reserve(config);
            ++outstandingByHand_;
            batch.push_back({index, std::move(config), Origin::Hand});
        }
    }
    return batch;
}

std::vector<Attempt> BatchPlanner::nextRetries() {
    std::erase_if(retries_, [&](const Attempt& retry) { return !isWanted(retry); });
    if (!retries_.empty() && !std::exchange(retrying_, true)) {
        context_.inform(concat("Retrying the trials that timed out under a lower limit, or were ended from outside: ",
                               retries_.size(), "."));
    }
    std::vector<Attempt> batch;
    while (!retries_.empty() && std::ssize(batch) < batchSize_ &&
           (batch.empty() || (retries_.front().task == batch.front().task && !batch.front().baseline))) {
        batch.push_back(std::move(retries_.front()));
        retries_.pop_front();
    }
    return batch;
}

std::vector<Attempt> BatchPlanner::nextRound() {
    // Baselines are built together, except the very first, which the user is waiting to see.
    const auto untried =
        std::ranges::count_if(context_.tasks, [](const TaskSearch& task) { return !task.tried && !task.skipped; });
    const std::ptrdiff_t baselines = context_.trials == 0 ? 1 : std::min<std::ptrdiff_t>(untried, batchSize_);
    std::vector<Attempt> batch;
    while (const std::optional<Round> round = scheduler_.next(context_.elapsed())) {
        TaskSearch& task = context_.tasks[round->task];
        if (round->baseline) {
            batch.push_back(baselineOf(round->task));
            if (std::ssize(batch) < baselines) {
                continue;
            }
            break;
        }
        if (!learnt_) {
            learnFromEarlierRuns();
        }
        std::vector<Config> configs = task.propose(round->trials);
        scheduler_.giveBack(round->task, round->trials - static_cast<int>(configs.size()));
        if (configs.empty()) {
            scheduler_.markExhausted(round->task);
            context_.inform(concat("Every config of ", task.task().id, task.pins().empty() ? "" : " with ",
                                   textOf(task.pins()), " has been tried."));
            continue;
        }
        for (Config& config : configs) {
            batch.push_back({round->task, std::move(config)});
        }
        break;
    }
    return batch;
}

bool BatchPlanner::isWanted(const Attempt& attempt) const {
    const TaskSearch& task = context_.tasks[attempt.task];
    if (attempt.origin == Origin::Hand || (attempt.origin == Origin::Baseline && !task.wanted.empty())) {
        return true;
    }
    return !isOver() && (context_.plan.searches || attempt.origin == Origin::Retry) && !task.skipped &&
           !task.hopeless && (attempt.origin != Origin::Tuner || agreesWith(attempt.config, task.pins()));
}

void BatchPlanner::giveBack(const Attempt& attempt) {
    dry_ = false;
    if (attempt.origin == Origin::Retry) {
        return; // The next run will find it again.
    }
    scheduler_.giveBack(attempt.task, 1);
    if (attempt.origin == Origin::Baseline) {
        awaited_.erase(attempt.task);
    } else if (attempt.origin == Origin::Hand) {
        --outstandingByHand_;
        context_.tasks[attempt.task].wanted.push_back(attempt.config);
    } else {
        context_.tasks[attempt.task].giveBack(attempt.config);
        if (scheduler_.standing(attempt.task) == TaskStanding::Exhausted) {
            scheduler_.reopen(attempt.task);
        }
    }
}

void BatchPlanner::learnFrom(const Attempt& attempt, std::optional<double> seconds) {
    dry_ = false;
    reserve_.reset();
    context_.tasks[attempt.task].observe(attempt.config, seconds);
    if (attempt.origin == Origin::Retry) {
        scheduler_.recordEarlier(attempt.task, seconds);
    } else {
        scheduler_.record(attempt.task, seconds, attempt.costSeconds);
    }
    outstandingByHand_ -= attempt.origin == Origin::Hand ? 1 : 0;
    if (attempt.origin == Origin::Baseline) {
        awaited_.erase(attempt.task);
    }
}

void BatchPlanner::renewFloor(std::size_t task) {
    if (const std::optional<double> seconds = floorSecondsOf(context_, context_.tasks[task])) {
        scheduler_.setFloor(task, *seconds);
    }
}

} // namespace tw
