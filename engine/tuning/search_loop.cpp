#include "engine/tuning/search_loop.h"

#include "engine/task/error.h"
#include "engine/task/text.h"
#include "engine/tuning/controls.h"
#include "engine/tuning/verification.h"

#include <algorithm>
#include <numeric>

namespace tw {
namespace {

constexpr std::int64_t trialsBetweenPrunings = 500;

/// A build that fails for want of space is no fault of its candidate.
void requireRoom(const std::filesystem::path& study) {
    constexpr std::uintmax_t leastBytes = 1 << 20;
    std::error_code error;
    if (std::filesystem::space(study, error).available < leastBytes && !error) {
        throw WorkError("disk_full", concat("The disk that holds '", study, "' is full; free some space and resume."));
    }
}

} // namespace

SearchLoop::SearchLoop(RunContext& context, const std::vector<Task>& tasks, int cores)
    : context_(context), batchSize_(std::clamp(2 * context.options.jobs.value_or(cores), 8, 64)),
      scheduler_(tasks, {}, batchSize_) {
    context.tasks.reserve(tasks.size());
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        context.tasks.emplace_back(tasks[index], context.run.conditions, context.options,
                                   TunerOptions{context.options.seed + index, transfer_, tasks[index].id});
        takeInHistory(index);
    }
    context.progress.taskCount = static_cast<int>(tasks.size());
    const Budget& budget = context.plan.budget;
    context.progress.trialLimit = budget.trials;
    if (budget.trialsPerTask) {
        const std::int64_t all = *budget.trialsPerTask * static_cast<std::int64_t>(tasks.size());
        context.progress.trialLimit = std::min(all, budget.trials.value_or(all));
    }
}

void SearchLoop::takeInHistory(std::size_t index) {
    TaskSearch& task = context_.tasks[index];
    const RunConditions& conditions = context_.run.conditions;
    const std::vector<TrialRecord> history = context_.study.history(task.task().id, conditions);
    if (const auto best = context_.study.best(task.task(), conditions)) {
        task.board.setChampion(best->trial.id);
        task.verified = context_.study.isVerified(task.task().id, conditions);
    }
    std::map<std::int64_t, const TrialRecord*> timeouts;
    for (const TrialRecord& record : history) {
        const Trial& trial = record.trial;
        task.tried = true;
        task.observe(trial.config, record.steadySeconds());
        if (context_.plan.firstRun != 0 && trial.run >= context_.plan.firstRun && !record.retryOf) {
            scheduler_.record(index, record.steadySeconds(), 0);
            ++context_.progress.trials;
            context_.progress.failures += trial.outcome.ok() ? 0 : 1;
        } else {
            scheduler_.recordEarlier(index, record.steadySeconds());
        }
        if (trial.seconds) {
            task.board.add({trial.id, trial.config, trial.baseline, *trial.seconds, *record.steadySeconds()});
            task.fastestSeconds = std::min(*trial.seconds, task.fastestSeconds.value_or(*trial.seconds));
            task.baselineSeconds = trial.baseline ? trial.seconds : task.baselineSeconds;
        }
        timeouts.erase(record.retryOf.value_or(0));
        if (record.timeoutSeconds) {
            timeouts[trial.id] = &record;
        }
    }
    for (const auto& [id, record] : timeouts) {
        const bool ofBuild = record->trial.outcome.status == Status::BuildTimeout;
        if ((ofBuild ? context_.options.buildTimeoutSeconds : context_.runTimeout(task)) > *record->timeoutSeconds) {
            retries_.push_back({index, record->trial.config, record->trial.baseline, id});
        }
    }
    if (history.size() > 1) {
        tasksWithHistory_.push_back(index);
    }
}

void SearchLoop::learnFromEarlierRuns() {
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

void SearchLoop::run() {
    context_.progress.activity = Activity::Searching;
    try {
        retryTimeouts();
        while (context_.plan.searches) {
            updateLimits();
            if (isOver()) {
                break;
            }
            const double startedAt = context_.elapsed();
            context_.takeTurn(MachineUse::Building);
            context_.enter("propose");
            std::vector<Attempt> batch = nextBatch();
            if (batch.empty()) {
                break;
            }
            runBatch(batch, startedAt);
        }
    } catch (const OutOfTime&) {
        context_.enter("store");
    }
    context_.deadline.reset();
}

void SearchLoop::updateLimits() {
    const Budget& budget = context_.plan.budget;
    const double reserve = verificationSeconds(context_);
    searchEnd_.reset();
    // However short the time, a run makes one trial, and baselines come before the verification.
    const auto isTried = [](const TaskSearch& task) { return task.tried; };
    if (budget.seconds && context_.plan.searches &&
        std::any_of(context_.tasks.begin(), context_.tasks.end(), isTried)) {
        searchEnd_ =
            *budget.seconds - (std::all_of(context_.tasks.begin(), context_.tasks.end(), isTried) ? reserve : 0);
    }
    // Abandoning a trial costs the runner its references, so one that ends soon after is waited for.
    context_.deadline = searchEnd_ ? std::optional(*searchEnd_ + 0.04 * *budget.seconds) : std::nullopt;
    scheduler_.setLimits({budget.trials, budget.trialsPerTask, searchEnd_, budget.earlyStopping});

    const std::optional<double> search = scheduler_.secondsLeft(context_.elapsed());
    const auto byClock = budget.seconds ? std::optional(*budget.seconds - context_.elapsed()) : std::nullopt;
    context_.expectEndIn(search ? std::min(*search + reserve, byClock.value_or(*search + reserve)) : byClock);
}

bool SearchLoop::isOver() const {
    return context_.controls.finishEarly || (searchEnd_ && context_.elapsed() >= *searchEnd_);
}

void SearchLoop::retryTimeouts() {
    if (!retries_.empty()) {
        context_.inform(concat("Retrying the trials that timed out under a lower limit: ", retries_.size(), "."));
    }
    for (auto next = retries_.begin(); next != retries_.end();) {
        updateLimits();
        if (isOver()) {
            return;
        }
        std::vector<Attempt> batch = {*next++};
        while (next != retries_.end() && std::ssize(batch) < batchSize_ && next->task == batch.front().task &&
               !batch.front().baseline) {
            batch.push_back(*next++);
        }
        if (!context_.tasks[batch.front().task].hopeless) {
            runBatch(batch, context_.elapsed());
        }
    }
}

std::vector<SearchLoop::Attempt> SearchLoop::nextBatch() {
    // Baselines are built together, except the very first, which the user is waiting to see.
    const std::ptrdiff_t untried =
        std::count_if(context_.tasks.begin(), context_.tasks.end(), [](const TaskSearch& task) { return !task.tried; });
    const std::ptrdiff_t baselines = context_.trials == 0 ? 1 : std::min<std::ptrdiff_t>(untried, batchSize_);
    std::vector<Attempt> batch;
    while (const std::optional<Round> round = scheduler_.next(context_.elapsed())) {
        TaskSearch& task = context_.tasks[round->task];
        if (round->baseline) {
            batch.push_back({round->task, task.baseline(), true});
            if (std::ssize(batch) < baselines) {
                continue;
            }
            break;
        }
        if (!learnt_) {
            learnFromEarlierRuns();
        }
        std::vector<Config> configs = task.propose(round->trials);
        if (configs.empty()) {
            scheduler_.markExhausted(round->task);
            context_.inform(concat("Every config of ", task.task().id, " has been tried."));
            continue;
        }
        scheduler_.giveBack(round->task, round->trials - static_cast<int>(configs.size()));
        for (Config& config : configs) {
            batch.push_back({round->task, std::move(config)});
        }
        break;
    }
    return batch;
}

void SearchLoop::runBatch(std::vector<Attempt>& batch, double startedAt) {
    buildControls(context_, context_.tasks[batch.back().task]);
    context_.takeTurn(MachineUse::Building);
    context_.enter("build");
    std::vector<BuildModule> requests;
    requests.reserve(batch.size());
    for (const Attempt& attempt : batch) {
        requests.push_back(context_.buildRequest(context_.tasks[attempt.task], attempt.config));
    }
    context_.bench.prepare(requests.front().spec);
    std::vector<BuildReply> replies = context_.bench.build(requests, context_.options.buildTimeoutSeconds);

    try {
        for (std::size_t index = 0; index < batch.size() && !isOver(); ++index) {
            if (!context_.tasks[batch[index].task].hopeless) {
                makeTrial(batch[index], requests[index].module, std::move(replies[index]));
            }
        }
    } catch (const OutOfTime&) {
        learnFrom(batch, startedAt);
        throw;
    }
    learnFrom(batch, startedAt);
}

void SearchLoop::makeTrial(Attempt& attempt, const std::filesystem::path& module, BuildReply built) {
    TaskSearch& task = context_.tasks[attempt.task];
    const Candidate* leader = task.board.leader();
    Candidate candidate{.config = attempt.config, .baseline = attempt.baseline, .module = module};
    candidate.object = std::move(built.object);

    TrialRecord record{.drift = task.board.drift(), .retryOf = attempt.retryOf};
    Trial& trial = record.trial;
    trial = {.run = context_.run.id, .task = task.task().id, .baseline = attempt.baseline, .config = attempt.config};
    trial.outcome = std::move(built.outcome);
    context_.takeTurn(MachineUse::Timing);
    if (trial.outcome.ok()) {
        context_.enter("check");
        MeasureRequest request = context_.measureRequest(task, candidate);
        if (leader != nullptr && !attempt.baseline) {
            request.bestSeconds = leader->steadySeconds * task.board.drift();
        }
        MeasureReply reply = context_.bench.measure(request);
        // Loading, checking and warming up are what is left when the samples are taken out.
        const double timed = reply.callsPerSample * std::accumulate(reply.samples.begin(), reply.samples.end(), 0.0);
        context_.run.profile["check"] -= timed;
        context_.run.profile["time"] += timed;
        reply.outcome.log.insert(0, trial.outcome.log);
        trial.outcome = std::move(reply.outcome);
        trial.seconds = reply.seconds;
        trial.samples = std::move(reply.samples);
        trial.module = module;
        if (trial.outcome.status == Status::RunTimeout && !reply.cutShort) {
            record.timeoutSeconds = request.timeoutSeconds;
        }
        // One disturbed trial is what the controls are for; only many are worth a word.
        contendedTrials_ += reply.conditions.contended ? 1 : 0;
        reply.conditions.contended = contendedTrials_ > 5 + context_.trials / 5;
        context_.warnAbout(reply.conditions);
    } else if (trial.outcome.status == Status::BuildTimeout) {
        record.timeoutSeconds = context_.options.buildTimeoutSeconds;
    } else {
        requireRoom(context_.study.path());
    }

    context_.enter("store");
    const bool mayLead =
        trial.seconds && (trial.baseline || leader == nullptr || *record.steadySeconds() < leader->steadySeconds);
    trial.id = context_.study.addTrial(record, mayLead ? &candidate.object : nullptr);
    attempt.made = true;
    if (trial.seconds) {
        candidate.trial = trial.id;
        candidate.seconds = *trial.seconds;
        candidate.steadySeconds = *record.steadySeconds();
        attempt.candidate = std::move(candidate);
    }
    announce(task, record);
}

void SearchLoop::announce(TaskSearch& task, const TrialRecord& record) {
    const Trial& trial = record.trial;
    const int failed = trial.outcome.ok() ? 0 : 1;
    task.tried = true;
    if (trial.seconds) {
        task.verified = false;
        task.fastestSeconds = std::min(*trial.seconds, task.fastestSeconds.value_or(*trial.seconds));
        task.baselineSeconds = trial.baseline ? trial.seconds : task.baselineSeconds;
    } else {
        lastFailure_ = trial.outcome;
    }
    ++context_.trials;
    context_.failures += failed;
    context_.progress.trials += record.retryOf ? 0 : 1;
    context_.progress.failures += failed;
    context_.turnTo(task);
    context_.progress.currentGflops = gflopsOf(task.task().flop, trial.seconds);
    context_.listener.trialFinished(*context_.study.trial(trial.id));
    context_.report();
    if (task.isHopelessAfter(trial.outcome)) {
        context_.warn(concat("Stopped tuning ", task.task().id, ", whose first trials all failed alike (",
                             nameOf(trial.outcome.status), "): ", trial.outcome.message));
    }
}

void SearchLoop::learnFrom(std::vector<Attempt>& batch, double startedAt) {
    std::map<std::size_t, std::vector<Candidate>> successes;
    for (Attempt& attempt : batch) {
        if (attempt.candidate) {
            successes[attempt.task].push_back(*attempt.candidate);
        }
    }
    std::map<std::int64_t, double> steadySeconds;
    for (auto& [index, candidates] : successes) {
        settleBatch(context_, context_.tasks[index], candidates);
        for (const Candidate& candidate : candidates) {
            steadySeconds[candidate.trial] = candidate.steadySeconds;
        }
    }

    const auto made = std::count_if(batch.begin(), batch.end(), [](const Attempt& attempt) { return attempt.made; });
    const double cost = (context_.elapsed() - startedAt) / static_cast<double>(std::max<std::ptrdiff_t>(made, 1));
    for (const Attempt& attempt : batch) {
        const auto seconds = attempt.candidate ? std::optional(steadySeconds[attempt.candidate->trial]) : std::nullopt;
        if (attempt.made) {
            context_.tasks[attempt.task].observe(attempt.config, seconds);
        }
        if (attempt.made && attempt.retryOf) {
            scheduler_.recordEarlier(attempt.task, seconds);
        } else if (attempt.made) {
            scheduler_.record(attempt.task, seconds, cost);
        } else if (!attempt.retryOf) {
            scheduler_.giveBack(attempt.task, 1);
        }
    }
    for (const Attempt& attempt : batch) {
        if (context_.tasks[attempt.task].hopeless) {
            scheduler_.skip(attempt.task);
        }
    }
    context_.save();
    if (context_.trials - prunedAtTrial_ >= trialsBetweenPrunings) {
        context_.study.prune();
        prunedAtTrial_ = context_.trials;
    }
}

} // namespace tw
