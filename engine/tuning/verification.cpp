#include "engine/tuning/verification.h"

#include "engine/measure/verdict.h"
#include "engine/task/text.h"

#include <algorithm>

namespace tw {
namespace {

constexpr std::size_t mostChallengers = 3;
constexpr std::size_t mostFinalists = 5;
constexpr int duelRounds = 3;
constexpr int leastFinalRounds = 7;

void timeControl(RunContext& context, TaskSearch& task) {
    const Candidate& leader = *task.board.leader();
    const MeasureReply reply = context.bench.measure(context.measureRequest(task, leader));
    if (reply.seconds) {
        task.board.addControl(*reply.seconds);
        if (const auto warning = driftWarning(task.board.controls())) {
            context.warn(*warning, "drift");
        }
    } else if (reply.outcome.status != Status::RunTimeout) {
        context.disqualify(task, leader.trial, reply.outcome);
    }
}

/// Gives the batch's challengers the steady times that a few rounds beside the leader show.
/// The batch is sorted by time. Returns how many were timed.
std::size_t duel(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch) {
    Candidate* leader = task.board.leader();
    std::vector<Candidate*> entrants = {leader};
    for (Candidate& candidate : batch) {
        if (entrants.size() <= mostChallengers && candidate.seconds < leader->steadySeconds * task.board.worstDrift()) {
            entrants.push_back(&candidate);
        }
    }
    if (entrants.size() == 1) {
        return 0;
    }
    RetimeRequest request = context.retimeRequest(task, entrants);
    request.budgetSeconds = 0;
    request.minRounds = duelRounds;
    const RetimeReply reply = context.bench.retime(request);
    if (!reply.outcome.ok()) {
        return 0; // The final retiming deals with whichever is at fault.
    }
    for (std::size_t index = 1; index < entrants.size(); ++index) {
        const double ratio = compareRounds(reply.samples.front(), reply.samples[index]).ratio;
        entrants[index]->steadySeconds = leader->steadySeconds / ratio;
    }
    return entrants.size() - 1;
}

void correctBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch) {
    context.takeTurn(MachineUse::Timing);
    context.enter("control");
    timeControl(context, task);
    if (task.board.leader() == nullptr || task.board.leader()->module.empty()) {
        return;
    }
    for (Candidate& candidate : batch) {
        candidate.steadySeconds = candidate.seconds / task.board.drift();
    }
    const std::size_t confirmed = duel(context, task, batch);
    // What was timed only once may come close to the lead, but not take it.
    double lead = task.board.leader()->steadySeconds;
    for (std::size_t index = 0; index < batch.size(); ++index) {
        double& steady = batch[index].steadySeconds;
        lead = index < confirmed ? std::min(lead, steady) : lead;
        steady = index < confirmed ? steady : std::max(steady, lead * 1.001);
    }
}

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
    RetimeCost cost;
    for (const Candidate* entrant : entrantsOf(task, finalists)) {
        const double seconds = entrant->steadySeconds * task.board.usualDrift();
        cost.setUp += 0.004 + 3 * seconds + (entrant->module.empty() ? 0.03 : 0) + timing.cooldownSeconds;
        cost.round += std::max({0.002, (calls + 1) * seconds, timing.minRepeatSeconds.value_or(0)});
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
    const double share = std::clamp(0.05 * search / static_cast<double>(context.tasks.size()), 0.15, 3.0);
    const RetimeCost cost = costOf(context, task, mostFinalists);
    return task.board.finalists(1).empty() ? cost.least() : std::max(cost.least(), cost.setUp + share);
}

void storeVerdict(RunContext& context, TaskSearch& task, const std::vector<Candidate*>& entrants,
                  const RetimeReply& reply) {
    const Verdict found = verdictOf(reply.samples);
    const Candidate& winner = *entrants.at(found.winner);
    TaskVerdict verdict{.task = task.task().id, .run = context.run.id, .trial = winner.trial};
    verdict.seconds = found.seconds.at(found.winner);
    if (entrants.front()->baseline) {
        verdict.baselineTrial = entrants.front()->trial;
        verdict.baselineSeconds = found.seconds.front();
        verdict.speedup = found.speedup;
        verdict.error = found.error;
    }
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        verdict.samples[entrants[index]->trial] = reply.samples.at(index);
    }
    context.enter("store");
    context.study.addVerdict(verdict, &winner.object);
    task.verified = true;
    context.warnAbout(reply.conditions);
    if (const auto warning = noiseWarning(reply.samples.at(found.winner))) {
        context.warn(*warning, "noise");
    }
    context.listener.verdictReached(*context.study.best(task.task(), context.run.conditions));
}

void verifyTask(RunContext& context, TaskSearch& task, double seconds) {
    const double end = context.elapsed() + seconds;
    std::size_t finalists = mostFinalists;
    while (finalists > 1 && costOf(context, task, finalists).least() > 1.05 * seconds) {
        --finalists;
    }
    // Without its baseline, a verdict could not say whether anything was gained.
    const bool hadBaseline = task.board.baseline() != nullptr;
    while (task.board.leader() != nullptr && hadBaseline == (task.board.baseline() != nullptr)) {
        const std::vector<Candidate*> entrants = entrantsOf(task, finalists);
        if (!context.ensureBuilt(task, entrants)) {
            continue;
        }
        context.takeTurn(MachineUse::Timing);
        context.enter("verify");
        RetimeRequest request = context.retimeRequest(task, entrants);
        request.budgetSeconds = std::max(0.0, end - context.elapsed() - costOf(context, task, finalists).setUp);
        request.minRounds = leastFinalRounds;
        request.maxRounds = 301;
        const RetimeReply reply = context.bench.retime(request);
        if (reply.outcome.ok()) {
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

void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch) {
    std::sort(batch.begin(), batch.end(),
              [](const Candidate& one, const Candidate& other) { return one.seconds < other.seconds; });
    const Candidate* leader = task.board.leader();
    const std::int64_t formerLeader = leader == nullptr ? 0 : leader->trial;
    try {
        if (leader != nullptr && !leader->module.empty()) {
            correctBatch(context, task, batch);
        }
    } catch (const OutOfTime&) {
        context.progress.activity = Activity::Searching; // The final retiming will sort them out.
    }
    context.enter("store");
    std::map<std::int64_t, double> drifts;
    for (const Candidate& candidate : batch) {
        drifts[candidate.trial] = candidate.seconds / candidate.steadySeconds;
        task.board.add(candidate);
    }
    leader = task.board.leader();
    if (leader->trial != formerLeader && !leader->module.empty()) {
        context.study.keepKernel(leader->trial, leader->object);
    }
    context.study.setDrift(drifts);
}

double verificationSeconds(RunContext& context) {
    double seconds = 0;
    for (TaskSearch* task : unverifiedTasks(context)) {
        seconds += ampleSeconds(context, *task);
    }
    const std::optional<double> budget = context.plan.budget.seconds;
    return budget && context.plan.searches ? std::min(seconds, 0.4 * *budget) : seconds;
}

void verifyWinners(RunContext& context) {
    const std::vector<TaskSearch*> tasks = unverifiedTasks(context);
    const std::optional<double> budget = context.plan.mayOverrun ? std::nullopt : context.plan.budget.seconds;
    std::vector<double> wanted;
    double wantedByRest = 0;
    for (TaskSearch* task : tasks) {
        wantedByRest += wanted.emplace_back(ampleSeconds(context, *task));
    }
    // A budget too short for anything still gets its verdict.
    context.deadline = budget ? std::optional(std::max(1.08 * *budget, 1.5)) : std::nullopt;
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
