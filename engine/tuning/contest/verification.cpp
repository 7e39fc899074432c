#include "engine/tuning/contest/verification.h"

#include "engine/base/text.h"
#include "engine/trial/statistics.h"
#include "engine/tuning/pairings.h"

#include <algorithm>

namespace tw {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr int leastFinalRounds = 7;

/// The baseline first, if it works.
std::vector<Candidate*> entrantsOf(TaskSearch& task, std::size_t finalists) {
    std::vector<Candidate*> entrants = task.board.finalists(finalists);
    if (Candidate* baseline = task.board.baseline()) {
        entrants.insert(entrants.begin(), baseline);
    }
    return entrants;
}

/// The rough cost of loading and checking the entrants, and of one round of them.
struct RetimeCost {
    double setUp = 0;
    double round = 0;

    double least() const { return setUp + leastFinalRounds * round; }
};

RetimeCost costOf(const RunContext& context, TaskSearch& task, std::size_t finalists) {
    const TimingOptions& timing = context.timing;
    const double calls = timing.adaptive() ? 1 : timing.numberOrDefault();
    // About where weights outgrow a core's own caches, and need settling before each turn.
    constexpr std::int64_t manyWeights = 1 << 15;
    const std::string& spec = task.task().spec;
    const auto constants = !task.task().isOperator() ? std::vector<TensorInfo>() : constantsOf(parseOperator(spec));
    const bool settles = timing.adaptive() && !constants.empty() && constants.front().elements() > manyWeights;
    // The runner fetches the task's tensors, and a remote one is sent the modules.
    RetimeCost cost{.setUp = context.timesLocally() ? 0.015 : 0.1};
    for (const Candidate* entrant : entrantsOf(task, finalists)) {
        const double seconds = entrant->steadySeconds * task.board.usualDrift();
        cost.setUp += 0.004 + 3 * seconds + (entrant->module.empty() ? 0.03 : 0) + timing.cooldownSeconds;
        cost.round += std::max({0.002, (calls + 1) * seconds, timing.minRepeatSeconds.value_or(0)});
        cost.round += settles ? std::min(settlingCalls * seconds, settlingSeconds) : 0;
    }
    return cost;
}

std::vector<TaskSearch*> unverifiedTasks(RunContext& context) {
    std::vector<TaskSearch*> tasks;
    for (TaskSearch& task : context.tasks) {
        if (!task.verified && task.board.leader() != nullptr) {
            tasks.push_back(&task);
        }
    }
    return tasks;
}

/// What a task's retiming takes when time is no object: longer after a longer search, for a narrower error bar.
double ampleSeconds(RunContext& context, TaskSearch& task) {
    const double search = context.plan.budget.seconds.value_or(context.elapsed());
    const double share = std::min(std::max(0.07 * search, 0.2) / static_cast<double>(context.tasks.size()), 3.0);
    const RetimeCost cost = costOf(context, task, mostFinalists);
    return task.board.finalists(1).empty() ? cost.least() : std::max(cost.least(), cost.setUp + share);
}

void storeVerdict(RunContext& context, TaskSearch& task, const std::vector<Candidate*>& entrants,
                  const RetimeReply& reply) {
    Pairing pairing = pairingOf(context, task, entrants, reply);
    pairing.verdict = task.standing().verdictOn(pairing);
    recordPairing(context, task, pairing, entrants);
    task.verified = true;
    context.warnAbout(reply.conditions);
    if (!pairing.verdict) {
        context.warnOfTimes(concat("The times of ", task.task().id,
                                   " were too noisy for a verdict; close other "
                                   "programs, then resume the study."));
    } else if (const auto warning = noiseWarning(pairing.find(*pairing.verdict)->seconds)) {
        context.warnOfTimes(*warning, "noise");
    }
    context.listener.verdictReached(*context.study.best(task.task(), context.run.conditions));
}

RetimeReply retime(RunContext& context, TaskSearch& task, const std::vector<Candidate*>& entrants, double seconds) {
    context.takeTurn(MachineUse::Timing);
    context.enter("verify");
    context.bench.label = {"verify", task.task().id};
    RetimeRequest request = context.retimeRequest(task, entrants);
    request.budgetSeconds = std::max(0.0, seconds);
    request.minRounds = leastFinalRounds;
    request.maxRounds = 301;
    return context.bench.retime(request);
}

/// Where the noise hides what looks like a gain, gives that finalist, the leader and the baseline more rounds.
void lookAgain(RunContext& context, TaskSearch& task, std::vector<Candidate*>& entrants, RetimeReply& reply,
               double seconds) {
    const std::optional<std::int64_t> verdict = task.standing().verdictOn(pairingOf(context, task, entrants, reply));
    const auto winner = std::ranges::find(entrants, verdict.value_or(entrants.front()->trial), &Candidate::trial);
    const std::vector<double>& toBeat = reply.samples.at(winner - entrants.begin());
    Candidate* hopeful = nullptr;
    double gain = 1.02;
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        if (const double ratio = compareRounds(toBeat, reply.samples[index]).ratio; ratio > gain) {
            hopeful = entrants[index];
            gain = ratio;
        }
    }
    const double cost = std::max(seconds, costOf(context, task, 2).least());
    if (hopeful == nullptr || (context.deadline && context.elapsed() + 1.5 * cost > *context.deadline)) {
        return;
    }
    std::vector<Candidate*> few = entrants;
    std::erase_if(few, [&](const Candidate* one) {
        return one != hopeful && one != *winner && one != task.board.leader() && !one->baseline;
    });
    RetimeReply more = retime(context, task, few, seconds);
    if (more.outcome.ok()) {
        for (std::size_t index = 0; index < few.size(); ++index) {
            const std::vector<double>& before =
                reply.samples[std::ranges::find(entrants, few[index]) - entrants.begin()];
            more.samples[index].insert(more.samples[index].begin(), before.begin(), before.end());
        }
        entrants = few;
        reply = std::move(more);
    }
}

void verifyTask(RunContext& context, TaskSearch& task, double seconds) {
    const double end = context.elapsed() + seconds;
    std::size_t finalists = mostFinalists;
    while (finalists > 2 && costOf(context, task, finalists).least() > 1.05 * seconds) {
        --finalists;
    }
    // Without its baseline, a verdict could not say whether anything was gained.
    const bool hadBaseline = task.board.baseline() != nullptr;
    while (task.board.leader() != nullptr && hadBaseline == (task.board.baseline() != nullptr)) {
        std::vector<Candidate*> entrants = entrantsOf(task, finalists);
        if (!context.ensureBuilt(task, entrants)) {
            continue;
        }
        RetimeReply reply =
            retime(context, task, entrants, end - context.elapsed() - costOf(context, task, finalists).setUp);
        if (reply.outcome.ok()) {
            lookAgain(context, task, entrants, reply, seconds / 2);
            storeVerdict(context, task, entrants, reply);
            return;
        }
        if (!reply.failedModule) {
            context.warn(concat("The finalists of ", task.task().id, " could not be retimed: ", reply.outcome.message));
            return;
        }
        context.disqualify(task, entrants.at(*reply.failedModule)->trial, reply.outcome);
    }
}

} // namespace

double verificationSeconds(RunContext& context) {
    double ample = 0;
    double least = 0;
    for (TaskSearch* task : unverifiedTasks(context)) {
        ample += ampleSeconds(context, *task);
        least += costOf(context, *task, 2).least();
    }
    const std::optional<double> budget = context.plan.budget.seconds;
    if (!budget || !context.plan.searches) {
        return ample;
    }
    return std::max(std::min(ample, 0.15 * *budget), std::min(least, 0.5 * *budget));
}

void verifyWinners(RunContext& context) {
    const std::vector<TaskSearch*> tasks = unverifiedTasks(context);
    const std::optional<double> budget = context.plan.searches ? context.plan.budget.seconds : std::nullopt;
    std::vector<double> wanted;
    double wantedByRest = 0;
    for (TaskSearch* task : tasks) {
        wantedByRest += wanted.emplace_back(ampleSeconds(context, *task));
    }
    // A budget too short for anything still gets its verdict.
    context.deadline = budget && !context.plan.mayOverrun ? std::optional(std::max(1.08 * *budget, 1.5)) : std::nullopt;
    context.progress.activity = Activity::Verifying;
    try {
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            // Squeeze or stretch what is left to end on time.
            const double scale = budget ? std::clamp((*budget - context.elapsed()) / wantedByRest, 0.0, 1.5) : 1;
            context.turnTo(*tasks[index]);
            context.expectEndIn(scale * wantedByRest);
            context.report();
            verifyTask(context, *tasks[index], scale * wanted[index]);
            wantedByRest -= wanted[index];
        }
    } catch (const OutOfTime&) {
        context.warn(concat("The time ran out before the winners of ", unverifiedTasks(context).size(), " of ",
                            context.tasks.size(), " tasks were verified; resume the study to verify them."));
    }
    context.deadline.reset();
}

} // namespace tw
