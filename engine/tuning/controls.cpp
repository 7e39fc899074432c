#include "engine/tuning/controls.h"

#include "engine/measure/verdict.h"

#include <algorithm>

namespace tw {
namespace {

constexpr std::size_t mostChallengers = 3;
constexpr int duelRounds = 3;

/// The anchor first, then the leader if that is another.
std::vector<Candidate*> controlsOf(TaskSearch& task) {
    Candidate* anchor = task.board.anchor();
    Candidate* leader = task.board.leader();
    if (leader == nullptr) {
        return {};
    }
    return anchor == leader ? std::vector{anchor} : std::vector{anchor, leader};
}

/// Times the entrants in turn for a few rounds, and rates each against the first.
void duel(RunContext& context, TaskSearch& task, const std::vector<Candidate*>& entrants) {
    RetimeRequest request = context.retimeRequest(task, entrants);
    request.budgetSeconds = 0;
    request.minRounds = duelRounds;
    context.bench.label = {"control", task.task().id};
    const RetimeReply reply = context.bench.retime(request);
    if (!reply.outcome.ok()) {
        return; // The final retiming deals with whichever is at fault.
    }
    for (std::size_t index = 1; index < entrants.size(); ++index) {
        std::vector<double> ratios = reply.samples.at(index);
        for (std::size_t round = 0; round < ratios.size(); ++round) {
            ratios[round] /= reply.samples.front().at(round);
        }
        entrants[index]->addDuel(entrants.front()->steadySeconds * medianOf(ratios));
    }
}

/// The batch is sorted by time.
void correctBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch) {
    std::vector<Candidate*> entrants = controlsOf(task);
    if (entrants.empty()) {
        return;
    }
    const Candidate& leader = *entrants.back();
    context.takeTurn(MachineUse::Timing);
    context.enter("control");
    context.bench.label = {"control", task.task().id};
    const MeasureReply control = context.bench.measure(context.measureRequest(task, leader));
    if (!control.seconds) {
        if (control.outcome.status != Status::RunTimeout) {
            context.disqualify(task, leader.trial, control.outcome);
        }
        return;
    }

    // The machine may have changed at any point of the batch, so a challenger gets the benefit of the doubt.
    const double toBeat = std::max(*control.seconds, leader.steadySeconds * task.board.drift());
    const std::size_t controls = entrants.size();
    for (Candidate& candidate : batch) {
        if (entrants.size() < controls + mostChallengers && candidate.seconds < toBeat) {
            entrants.push_back(&candidate);
        }
    }
    if (entrants.size() > controls) {
        duel(context, task, entrants);
    }
    task.board.addControl(*control.seconds / leader.steadySeconds);
    if (const auto warning = driftWarning(task.board.controls())) {
        context.warn(*warning, "drift");
    }

    // What was timed only once may come close to the lead, but not take it.
    double lead = task.board.leader()->steadySeconds;
    for (const Candidate& candidate : batch) {
        lead = candidate.duels.empty() ? lead : std::min(lead, candidate.steadySeconds);
    }
    for (Candidate& candidate : batch) {
        if (candidate.duels.empty()) {
            candidate.steadySeconds = std::max(candidate.seconds / task.board.drift(), lead * 1.001);
        }
    }
    if (!leader.duels.empty()) {
        task.observe(leader.config, leader.steadySeconds);
        context.study.setDrift({{leader.trial, leader.drift()}});
    }
}

/// Builds what correctBatch() will time again, unless this run has already.
void buildControls(RunContext& context, TaskSearch& task) {
    bool built = false;
    while (!built) {
        built = context.ensureBuilt(task, controlsOf(task));
    }
}

} // namespace

void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch, bool withControls) {
    std::ranges::sort(batch, {}, [](const Candidate& one) { return std::pair(one.seconds, one.trial); });
    const std::int64_t formerLeader = task.board.leader() == nullptr ? 0 : task.board.leader()->trial;
    if (withControls) {
        buildControls(context, task);
        correctBatch(context, task, batch);
    }
    context.enter("store");
    std::map<std::int64_t, double> drifts;
    for (const Candidate& candidate : batch) {
        drifts[candidate.trial] = candidate.drift();
        task.board.add(candidate);
    }
    if (const Candidate* leader = task.board.leader(); leader->trial != formerLeader && !leader->module.empty()) {
        context.study.keepKernel(leader->trial, leader->object);
    }
    context.study.setDrift(drifts);
}

} // namespace tw
