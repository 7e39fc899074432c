#include "engine/tuning/controls.h"

#include "engine/trial/statistics.h"
#include "engine/tuning/pairings.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

constexpr std::size_t mostChallengers = 3;

struct Look {
    int leastRounds;
    int mostRounds;
    double seconds;
};

/// A challenger that ties, but may be faster, gets a longer look each time.
constexpr std::array<Look, Leaderboard::mostChallenges> looks{{{3, 7, 0.03}, {7, 11, 0.05}, {11, 21, 0.1}}};

/// The anchor first, then the leader if that is another.
std::vector<Candidate*> controlsOf(TaskSearch& task) {
    Candidate* anchor = task.board.anchor();
    Candidate* leader = task.board.leader();
    if (leader == nullptr) {
        return {};
    }
    return anchor == leader ? std::vector{anchor} : std::vector{anchor, leader};
}

/// A tie that is too noisy to rule out a large gain does not dismiss a trial that was ever seen to be faster.
void renewNominations(TaskSearch& task, const std::vector<Candidate*>& entrants, const RetimeReply& reply) {
    constexpr double largeGain = 1.1;
    constexpr double clearGain = 1.05;
    const auto leader = std::ranges::find(entrants, task.board.leader());
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        Candidate& entrant = *entrants[index];
        const bool trails = leader != entrants.end() && *leader != &entrant;
        const Comparison gain =
            trails ? compareRounds(reply.samples.at(leader - entrants.begin()), reply.samples[index]) : Comparison();
        const double quickest = std::min(entrant.hopedSeconds, std::ranges::min(reply.samples[index]));
        entrant.nominated =
            gain.tie && gain.ratio + gain.error > largeGain && quickest * clearGain < task.bestSeconds();
        entrant.challenges = leader == entrants.end() || trails ? entrant.challenges + 1 : 0;
    }
}

/// Times the entrants in turn, and rates each against the first. False if that failed through no entrant's fault.
bool duel(RunContext& context, TaskSearch& task, const std::vector<Candidate*>& entrants, const Look& look) {
    context.takeTurn(MachineUse::Timing);
    context.enter("control");
    RetimeRequest request = context.retimeRequest(task, entrants);
    request.budgetSeconds = look.seconds;
    request.minRounds = look.leastRounds;
    request.maxRounds = look.mostRounds;
    context.bench.label = {"control", task.task().id};
    const RetimeReply reply = context.bench.retime(request);
    if (!reply.outcome.ok()) {
        const bool atFault = reply.failedModule && reply.outcome.status != Status::RunTimeout;
        if (atFault) {
            context.disqualify(task, entrants.at(*reply.failedModule)->trial, reply.outcome);
        }
        return atFault;
    }
    std::map<std::int64_t, double> drifts;
    for (std::size_t index = 1; index < entrants.size(); ++index) {
        Candidate& entrant = *entrants[index];
        entrant.addDuel(entrants.front()->steadySeconds /
                        compareRounds(reply.samples.front(), reply.samples[index]).ratio);
        drifts[entrant.trial] = entrant.drift();
        task.observe(entrant.config, entrant.steadySeconds);
    }
    recordPairing(context, task, pairingOf(context, task, entrants, reply), entrants);
    renewNominations(task, entrants, reply);
    context.study.setDrift(drifts);
    return true;
}

/// Pairs the leader with its challengers until none is left, or the rest must wait for the next batch.
void defendLead(RunContext& context, TaskSearch& task) {
    for (std::size_t turn = 0; turn <= looks.size();) {
        std::vector<Candidate*> entrants = controlsOf(task);
        const std::vector<Candidate*> challengers = task.board.challengers(mostChallengers);
        if (challengers.empty()) {
            return;
        }
        std::size_t look = 0;
        for (Candidate* challenger : challengers) {
            look = std::max(look, challenger->challenges);
            entrants.push_back(challenger);
        }
        if (!context.ensureBuilt(task, entrants)) {
            continue;
        }
        if (!duel(context, task, entrants, looks.at(look))) {
            return;
        }
        ++turn;
    }
}

/// Times the leader again, to learn how slow the machine is now. Gives what a trial must beat to be worth a pairing.
std::optional<double> takeControl(RunContext& context, TaskSearch& task) {
    while (!context.ensureBuilt(task, controlsOf(task))) {
    }
    const Candidate* leader = task.board.leader();
    if (leader == nullptr) {
        return std::nullopt;
    }
    context.takeTurn(MachineUse::Timing);
    context.enter("control");
    context.bench.label = {"control", task.task().id};
    const MeasureReply control = context.bench.measure(context.measureRequest(task, *leader));
    const double expected = leader->steadySeconds * task.board.drift();
    if (!control.seconds) {
        if (control.outcome.status != Status::RunTimeout) {
            context.disqualify(task, leader->trial, control.outcome);
        }
        return std::nullopt;
    }
    task.board.addControl(*control.seconds / leader->steadySeconds);
    if (const auto warning = driftWarning(task.board.controls())) {
        context.warnOfTimes(*warning, "drift");
    }
    // The machine may have changed at any point of the batch, so a challenger gets the benefit of the doubt.
    return std::max(*control.seconds, expected);
}

/// A trial that was timed only once may come close to the leader, but not pass it: the tuner would chase its luck.
void correctForDrift(TaskSearch& task, std::vector<Candidate>& batch, std::optional<double> toBeat) {
    const Candidate* leader = task.board.leader();
    for (Candidate& candidate : batch) {
        candidate.nominated = !toBeat || candidate.hopedSeconds < *toBeat;
        if (toBeat && leader != nullptr) {
            candidate.steadySeconds = std::max(candidate.seconds / task.board.drift(), leader->steadySeconds * 1.001);
        }
    }
}

} // namespace

bool threatensLead(TaskSearch& task, const Candidate& candidate) {
    constexpr double clearlyFaster = 0.93;
    const Candidate* leader = task.board.leader();
    return leader != nullptr && candidate.hopedSeconds < clearlyFaster * leader->steadySeconds * task.board.drift();
}

void settleBatch(RunContext& context, TaskSearch& task, std::vector<Candidate>& batch, bool withControls) {
    if (withControls) {
        correctForDrift(task, batch, takeControl(context, task));
    }
    std::map<std::int64_t, double> drifts;
    for (const Candidate& candidate : batch) {
        drifts[candidate.trial] = candidate.drift();
        task.board.add(candidate);
    }
    context.enter("store");
    context.study.setDrift(drifts);
    if (withControls) {
        defendLead(context, task);
    }
    for (Candidate& candidate : batch) {
        if (const Candidate* rated = task.board.find(candidate.trial)) {
            candidate.steadySeconds = rated->steadySeconds;
        }
    }
}

} // namespace tw
