#include "engine/tuning/planner.h"

#include "engine/base/text.h"
#include "engine/trial/choices.h"
#include "engine/trial/facts.h"
#include "engine/tuning/earlier_versions.h"
#include "engine/tuning/verification.h"

#include <algorithm>

namespace tw {
namespace {

using Origin = Attempt::Origin;

bool isOwedARetry(const Study& study, const TaskRun& task, const TrialRecord& record) {
    const Status status = record.trial.outcome.status;
    // What a program needs, such as a tool or its input, may have come since.
    if (record.trial.baseline && task.task.isProgram()) {
        return true;
    }
    if (record.timeoutSeconds) {
        const bool ofBuild = status == Status::BuildTimeout;
        return (ofBuild ? task.jobs.buildTimeoutSeconds() : task.jobs.runTimeoutSeconds()) > *record.timeoutSeconds;
    }
    return status != Status::WrongResult && status != Status::InvalidConfig && !record.retryOf &&
           factOf(study.trial(record.trial.id)->outcome, fact::endedBy) == "outside";
}

/// Teaches the model what the study found with this instruction set and generator, and has each task try the
/// study's winner for it. Returns the number of trials that were of use.
int warmStart(const Study& earlier, const RunConditions& conditions, TransferModel& model, TaskRuns& tasks) {
    int used = 0;
    for (int number = 0; const RunConditions& then : conditionsOf(earlier.runs())) {
        if (then.target.isa != conditions.target.isa || then.generator != conditions.generator) {
            continue;
        }
        for (const Task& task : earlier.tasks()) {
            std::vector<Trial> trials;
            for (const TrialRecord& record : earlier.history(task.id, then)) {
                trials.emplace_back(record.trial).seconds = record.steadySeconds();
            }
            // Only operators have features that mean the same in every space.
            if (trials.empty() || !task.isOperator()) {
                continue;
            }
            const Space space = workloadNamed(task.kind).open({}, task, then)->space();
            used += model.addTrials(concat(earlier.path(), " ", ++number), space, trials);
            const auto same = std::ranges::find(tasks, task.id, [](const TaskRun& own) { return own.task.id; });
            if (const auto best = same == tasks.end() ? std::nullopt : earlier.best(task, then)) {
                same->proposer.suggest(best->trial.config);
            }
        }
    }
    return used;
}

} // namespace

Planner::Planner(const RunTerms& terms, const RunPlan& plan, const RunClock& clock, Notices& notices, int batchSize)
    : terms_(terms), plan_(plan), clock_(clock), notices_(notices), batchSize_(batchSize),
      scheduler_(terms.workload.tasks.tasks, {}, batchSize) {}

void Planner::openTasks(StudyWriter& study, const Run& run) {
    for (const Task& task : terms_.workload.tasks.tasks) {
        TaskJobs jobs(terms_, task);
        Proposer proposer(jobs.tunable(), terms_.options.tuner,
                          {terms_.options.seed + tasks_.size(), transfer_, task.id});
        tasks_.push_back(
            {tasks_.size(), task, std::move(jobs), std::move(proposer), Contest(study, run, task, notices_)});
        takeInHistory(study, tasks_.back());
    }
}

void Planner::takeInHistory(const Study& study, TaskRun& task) {
    task.contest.verified = task.contest.verified || plan_.triesOnly;
    const std::vector<TrialRecord> history = study.history(task.task.id, terms_.conditions);
    if (workloadNamed(task.task.kind).buildInput() == BuildInput::Source) {
        takeInEarlierVersions(study, task, history);
    }
    std::map<std::int64_t, const TrialRecord*> failures;
    for (const TrialRecord& record : history) {
        const Trial& trial = record.trial;
        task.count(study, trial);
        const std::optional<double> seconds =
            mayWin(trial.config, task.task, terms_.conditions) ? record.steadySeconds() : std::nullopt;
        task.proposer.observe(trial.config, seconds);
        if (plan_.firstRun != 0 && trial.run >= plan_.firstRun && !record.retryOf) {
            scheduler_.record(task.position, seconds, 0);
            ++carriedTrials;
            carriedFailures += trial.outcome.ok() ? 0 : 1;
        } else {
            scheduler_.recordEarlier(task.position, seconds);
        }
        if (seconds && !task.twins.isEcho(trial.id)) {
            task.contest.board.add(candidateOf(record));
        } else if (!trial.seconds) {
            failures[trial.id] = &record;
        }
        failures.erase(record.retryOf.value_or(0));
    }
    for (const auto& [id, record] : failures) {
        if (!plan_.triesOnly && isOwedARetry(study, task, *record)) {
            retries_.push_back({&task, record->trial.config, Origin::Retry, record->trial.baseline, id});
        }
    }
    if (history.size() > 1) {
        tasksWithHistory_.push_back(&task);
    }
}

void Planner::takeInEarlierVersions(const Study& study, TaskRun& task, const std::vector<TrialRecord>& own) {
    const std::vector<RunConditions> earlier = earlierVersionsOf(study, terms_.conditions);
    for (const RunConditions& version : earlier) {
        task.twins.addVersion(study, task.task.id, version, false);
        for (const TrialRecord& record :
             plan_.firstRun == 0 ? std::vector<TrialRecord>() : study.history(task.task.id, version)) {
            if (record.trial.run >= plan_.firstRun && !record.retryOf) {
                scheduler_.recordSpent(task.position);
                ++carriedTrials;
            }
        }
    }
    task.twins.addVersion(study, task.task.id, terms_.conditions, true);
    if (plan_.triesOnly) {
        return;
    }
    std::deque<Attempt>& revisits = revisits_[task.position];
    const std::vector<TrialRecord> owed = trialsToRevisit(study, task.task, task.proposer.space(), earlier, own);
    for (const auto& [trial, drift, limit, retryOf] : owed) {
        // Until it is known better, the model goes by the old time.
        task.proposer.observe(trial.config, trial.seconds ? std::optional(*trial.seconds / drift) : std::nullopt);
        if (trial.config != task.proposer.baseline()) {
            revisits.push_back({&task, trial.config, Origin::Revisit, false, trial.id});
        }
    }
    if (own.empty() && !owed.empty()) {
        const auto old =
            std::ranges::find(owed, task.proposer.baseline(), [](const auto& one) { return one.trial.config; });
        revisits.push_front({&task, task.proposer.baseline(), Origin::Revisit, true,
                             (old == owed.end() ? owed.front() : *old).trial.id});
    }
}

std::int64_t Planner::revisitsLeft() const {
    std::int64_t left = 0;
    for (const auto& [position, revisits] : revisits_) {
        left += std::ranges::count_if(revisits, isStillOwed);
    }
    return left;
}

bool Planner::isStillOwed(const Attempt& revisit) {
    TaskRun& task = *revisit.task;
    return !task.skipped && !task.hopeless && (revisit.baseline || task.proposer.allows(revisit.config));
}

void Planner::learnFromEarlierRuns() {
    for (const std::filesystem::path& file : terms_.options.warmStart) {
        if (const int used = warmStart(Study(file), terms_.conditions, *transfer_, tasks_); used > 0) {
            notices_.inform({"Warm start: learnt from ", used, " trials of '", file, "'."});
        } else if (terms_.isOfProgram()) {
            notices_.warn(
                {"'", file, "' gives no warm start, since only built-in operators learn from other studies."});
        } else {
            notices_.warn({"'", file, "' has no trial for this target and version, so it gives no warm start."});
        }
    }
    for (TaskRun* task : tasksWithHistory_) {
        task->proposer.wake();
    }
}

void Planner::reconsider(const TaskRun* task) {
    dry_ = false;
    reserve_.reset();
    if (task == nullptr) {
        return;
    }
    scheduler_.favour(task->position, task->favoured);
    if (task->skipped || task->hopeless) {
        scheduler_.skip(task->position);
    } else {
        scheduler_.reopen(task->position);
    }
}

void Planner::update() {
    if (!reserve_) {
        reserve_ = verificationSeconds(tasks_, plan_, clock_.elapsed());
    }
    searchEnd_.reset();
    // However short the time, a run makes one trial, and baselines come before the verification.
    const auto isSeenTo = [](const TaskRun& task) { return task.isTried() || task.skipped; };
    if (plan_.timeLimit() && std::ranges::any_of(tasks_, &TaskRun::isTried)) {
        searchEnd_ = *plan_.timeLimit() - (std::ranges::all_of(tasks_, isSeenTo) ? *reserve_ + plan_.keptSeconds : 0);
    }
    scheduler_.setLimits({plan_.budget.trials, plan_.budget.trialsPerTask, searchEnd_, plan_.budget.earlyStopping});
}

bool Planner::isOver() const {
    return plan_.endsEarly || (searchEnd_ && clock_.elapsed() >= *searchEnd_);
}

std::optional<double> Planner::deadline() const {
    const bool byHand =
        outstandingByHand_ > 0 || std::ranges::any_of(tasks_, [](const TaskRun& task) { return !task.wanted.empty(); });
    // Abandoning a trial costs the runner its references, so one that ends soon after is waited for.
    return searchEnd_ && !byHand ? std::optional(*searchEnd_ + 0.04 * *plan_.budget.seconds) : std::nullopt;
}

std::optional<double> Planner::secondsLeft() const {
    const std::optional<double> search = plan_.searches ? scheduler_.secondsLeft(clock_.elapsed()) : 0;
    std::optional<double> left =
        search ? std::optional(*search + reserve_.value_or(0) + plan_.keptSeconds) : std::nullopt;
    if (plan_.budget.seconds) {
        const double byClock = std::max(0.0, *plan_.budget.seconds - clock_.elapsed());
        left = std::min(left.value_or(byClock), byClock);
    }
    return left;
}

std::vector<Attempt> Planner::nextBatch() {
    std::vector<Attempt> batch = attemptsByHand();
    if (batch.empty() && !isOver()) {
        batch = nextRetries();
    }
    if (batch.empty() && !isOver()) {
        batch = nextRevisits();
    }
    if (batch.empty() && !isOver() && plan_.searches) {
        batch = nextRound();
    }
    dry_ = batch.empty();
    return batch;
}

Attempt Planner::baselineOf(TaskRun& task) {
    awaited_.insert(&task);
    return {&task, task.proposer.baseline(), Origin::Baseline, true};
}

std::vector<Attempt> Planner::attemptsByHand() {
    std::vector<Attempt> batch;
    for (TaskRun& task : tasks_) {
        if (task.wanted.empty() || awaited_.contains(&task)) {
            continue;
        }
        if (!task.isTried()) {
            scheduler_.addOutstanding(task.position);
            batch.push_back(baselineOf(task));
            continue;
        }
        for (Config& config : std::exchange(task.wanted, {})) {
            scheduler_.addOutstanding(task.position);
            task.proposer.reserve(config);
            ++outstandingByHand_;
            batch.push_back({&task, std::move(config), Origin::Hand});
        }
    }
    return batch;
}

std::vector<Attempt> Planner::nextRetries() {
    std::erase_if(retries_, [&](const Attempt& retry) { return !isWanted(retry); });
    if (!retries_.empty() && !std::exchange(retrying_, true)) {
        notices_.inform(
            terms_.isOfProgram() && retries_.size() == 1 && retries_.front().baseline
                ? Message("Trying the baseline again.")
                : Message("Retrying the trials that timed out under a lower limit, or were ended from outside: ",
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

std::vector<Attempt> Planner::nextRevisits() {
    // An edit that has changed so many in a row has most likely changed all.
    constexpr int mostInVain = 32;
    // The task that is furthest behind, so that each has its baseline and its leaders before any has the rest.
    std::deque<Attempt>* chosen = nullptr;
    for (auto& [position, revisits] : revisits_) {
        const TaskRun& task = tasks_[position];
        const auto lag = [](const std::deque<Attempt>& queue) { return queue.front().task->contest.lastTrial; };
        if (!awaited_.contains(&task) && std::ranges::any_of(revisits, isStillOwed) &&
            (chosen == nullptr || lag(revisits) < lag(*chosen))) {
            chosen = &revisits;
        }
    }
    std::vector<Attempt> batch;
    while (chosen != nullptr && !chosen->empty() && std::ssize(batch) < batchSize_ && revisitsInVain_ < mostInVain) {
        Attempt revisit = std::move(chosen->front());
        chosen->pop_front();
        TaskRun& task = *revisit.task;
        if (revisit.baseline && !task.isTried() && isNewBudget() && !scheduler_.hasRoomFor(task.position)) {
            chosen->clear();
        } else if (revisit.baseline && !task.isTried()) {
            // The others wait for it, since it shows whether the right results have changed.
            awaited_.insert(&task);
            scheduler_.addOutstanding(task.position);
            return {isNewBudget() ? baselineOf(task) : revisit};
        }
        if (!revisit.baseline && isStillOwed(revisit)) {
            batch.push_back(std::move(revisit));
        }
    }
    return batch;
}

bool Planner::admits(Attempt& attempt) {
    if (attempt.origin != Origin::Revisit || !isNewBudget()) {
        return true;
    }
    dry_ = false;
    if (!scheduler_.hasRoomFor(attempt.task->position)) {
        ++revisitsInVain_;
        return false;
    }
    scheduler_.addOutstanding(attempt.task->position);
    attempt.origin = Origin::Tuner;
    attempt.retryOf.reset();
    return true;
}

std::vector<Attempt> Planner::nextRound() {
    // Baselines are built together, except the very first, which the user is waiting to see.
    const auto untried =
        std::ranges::count_if(tasks_, [](const TaskRun& task) { return !task.isTried() && !task.skipped; });
    const std::ptrdiff_t baselines = hasResults_ ? std::min<std::ptrdiff_t>(untried, batchSize_) : 1;
    std::vector<Attempt> batch;
    while (const std::optional<Round> round = scheduler_.next(clock_.elapsed())) {
        TaskRun& task = tasks_[round->task];
        if (round->baseline) {
            batch.push_back(baselineOf(task));
            if (std::ssize(batch) < baselines) {
                continue;
            }
            break;
        }
        if (!std::exchange(hasLearnt_, true)) {
            learnFromEarlierRuns();
        }
        std::vector<Config> configs = task.proposer.propose(round->trials);
        scheduler_.giveBack(round->task, round->trials - static_cast<int>(configs.size()));
        if (configs.empty()) {
            scheduler_.markExhausted(round->task);
            const Config& pins = task.proposer.pins();
            notices_.inform(
                {"Every config of ", task.task.id, pins.empty() ? "" : " with ", textOf(pins), " has been tried."});
            continue;
        }
        for (Config& config : configs) {
            batch.push_back({&task, std::move(config)});
        }
        break;
    }
    return batch;
}

bool Planner::isWanted(const Attempt& attempt) const {
    const TaskRun& task = *attempt.task;
    if (attempt.origin == Origin::Hand || (attempt.origin == Origin::Baseline && !task.wanted.empty())) {
        return true;
    }
    if (attempt.origin == Origin::Revisit) {
        return !isOver() && isStillOwed(attempt);
    }
    return !isOver() && (plan_.searches || attempt.origin == Origin::Retry) && !task.skipped && !task.hopeless &&
           (attempt.origin != Origin::Tuner || attempt.task->proposer.searches(attempt.config));
}

void Planner::giveBack(const Attempt& attempt) {
    TaskRun& task = *attempt.task;
    dry_ = false;
    if (attempt.origin == Origin::Retry) {
        return; // The next run will find it again.
    }
    if (attempt.origin == Origin::Revisit) {
        revisits_[task.position].push_front(
            {&task, attempt.config, Origin::Revisit, attempt.baseline, attempt.retryOf});
        scheduler_.giveBack(task.position, attempt.baseline ? 1 : 0);
        if (attempt.baseline) {
            awaited_.erase(&task);
        }
        return;
    }
    scheduler_.giveBack(task.position, 1);
    if (attempt.origin == Origin::Baseline) {
        awaited_.erase(&task);
    } else if (attempt.origin == Origin::Hand) {
        --outstandingByHand_;
        task.wanted.push_back(attempt.config);
    } else {
        task.proposer.giveBack(attempt.config);
        if (scheduler_.standing(task.position) == TaskStanding::Exhausted) {
            scheduler_.reopen(task.position);
        }
    }
}

void Planner::learnFrom(const Attempt& attempt) {
    TaskRun& task = *attempt.task;
    reconsider();
    hasResults_ = true;
    task.proposer.observe(attempt.config, attempt.steadySeconds());
    revisitsInVain_ = attempt.twin ? 0 : revisitsInVain_;
    if (attempt.origin == Origin::Retry || attempt.origin == Origin::Revisit) {
        scheduler_.recordEarlier(task.position, attempt.steadySeconds());
        scheduler_.giveBack(task.position, attempt.origin == Origin::Revisit && attempt.baseline ? 1 : 0);
    } else {
        scheduler_.record(task.position, attempt.steadySeconds(), attempt.costSeconds);
    }
    outstandingByHand_ -= attempt.origin == Origin::Hand ? 1 : 0;
    if (attempt.baseline) {
        awaited_.erase(&task);
    }
}

} // namespace tw
