#include "engine/tuning/contest/settling.h"

#include "engine/trial/statistics.h"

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

/// Among many kernels that are equally fast, noise nominates one after the other, and their duels find nothing.
constexpr double shareForFruitlessDuels = 1.0 / 8;

/// Whether it is paired whatever the allowance.
bool cannotWait(const Attempt& attempt) {
    constexpr double farFaster = 0.75;
    const std::optional<double> leader = attempt.task->contest.board.leaderSecondsNow();
    return attempt.candidate && leader &&
           (attempt.origin == Attempt::Origin::Hand || attempt.candidate->seconds < farFaster * *leader);
}

} // namespace

bool threatensLead(const Attempt& attempt) {
    constexpr double clearlyFaster = 0.93;
    Contest& contest = attempt.task->contest;
    const std::optional<double> leader = contest.board.leaderSecondsNow();
    return attempt.candidate && leader && attempt.candidate->hopedSeconds < clearlyFaster * *leader &&
           (contest.pairingAllowance > 0 || cannotWait(attempt));
}

Settling::Settling(std::vector<Attempt> batch, const RunClock& clock, Notices& notices)
    : Bout(*batch.front().task, "control"), batch_(std::move(batch)), clock_(clock), notices_(notices),
      board_(task.contest.board) {
    for (const Attempt& attempt : batch_) {
        task.contest.pairingAllowance += shareForFruitlessDuels * attempt.costSeconds;
    }
    if (std::ranges::none_of(batch_, [](const Attempt& attempt) { return attempt.candidate.has_value(); })) {
        step_ = Step::Over;
    }
}

std::vector<Candidate*> Settling::entrants() {
    if (step_ == Step::Control && board_.leader() == nullptr) {
        admitBatch(std::nullopt);
    }
    if (step_ == Step::Control) {
        return {board_.leader()};
    }
    if (step_ == Step::Over || !mayDuel() || board_.challengers(1).empty()) {
        return {};
    }
    std::vector<Candidate*> entrants = {board_.anchor()};
    if (board_.leader() != entrants.front()) {
        entrants.push_back(board_.leader());
    }
    look_ = 0;
    for (Candidate* challenger : board_.challengers(task.contest.isExact ? 1 : mostChallengers)) {
        look_ = std::max(look_, challenger->challenges);
        entrants.push_back(challenger);
    }
    return entrants;
}

/// Challengers that are left wait for a later batch, or for the final.
bool Settling::mayDuel() const {
    const auto presses = [this](const Attempt& attempt) {
        const Candidate* candidate = cannotWait(attempt) ? board_.find(attempt.candidate->trial) : nullptr;
        return candidate != nullptr && candidate->nominated;
    };
    return duels_ <= looks.size() &&
           (task.contest.isExact || task.contest.pairingAllowance > 0 || std::ranges::any_of(batch_, presses));
}

RunRequest Settling::request(const std::vector<Candidate*>& entrants) {
    if (step_ == Step::Control) {
        return task.jobs.measure(entrants.front()->kernel());
    }
    duelStartedAt_ = clock_.elapsed();
    const Look& look = looks.at(look_);
    return retiming(entrants, look.seconds, look.leastRounds, look.mostRounds);
}

void Settling::take(const std::vector<Candidate*>& entrants, const RunReply& reply) {
    if (step_ == Step::Control) {
        takeControl(*entrants.front(), std::get<MeasureReply>(reply));
    } else {
        takeDuel(entrants, std::get<RetimeReply>(reply));
    }
}

void Settling::takeControl(const Candidate& leader, const MeasureReply& control) {
    if (!control.seconds) {
        if (control.outcome.status != Status::RunTimeout) {
            task.contest.disqualify(leader.trial, control.outcome);
        }
        admitBatch(std::nullopt);
        return;
    }
    task.contest.isExact = control.isExact;
    if (control.isExact) {
        admitExactBatch(*control.seconds);
        return;
    }
    const double expected = leader.steadySeconds * board_.drift();
    const double drift = *control.seconds / leader.steadySeconds;
    board_.addControl(isMeaningful(drift) ? drift : 1);
    if (const auto warning = driftWarning(board_.controls())) {
        notices_.doubt(*warning, "drift");
    }
    // The machine may have changed at any point of the batch, so a challenger gets the benefit of the doubt.
    constexpr double leastGainInAShortLook = 1.02; // Closer ones are left to the final, which looks longer.
    admitBatch(std::max(*control.seconds, expected) / leastGainInAShortLook);
}

/// `toBeat` is what a trial must beat to be worth a duel; nothing without a control.
void Settling::admitBatch(std::optional<double> toBeat) {
    // A trial that was timed only once may come close to the leader, but not pass it: the tuner would chase its luck.
    const double closest = toBeat ? board_.leader()->steadySeconds * 1.001 : 0;
    std::vector<Candidate*> admitted;
    for (Attempt& attempt : batch_) {
        if (attempt.candidate) {
            Candidate& candidate = *admitted.emplace_back(&*attempt.candidate);
            candidate.nominated = !toBeat || candidate.hopedSeconds < *toBeat;
            if (toBeat) {
                candidate.steadySeconds = std::max(candidate.seconds / board_.drift(), closest);
            }
            board_.add(candidate);
        }
    }
    task.contest.storeDrifts(admitted);
    step_ = Step::Duels;
}

/// Only the best of them can lead, however narrowly.
void Settling::admitExactBatch(double toBeat) {
    std::int64_t best = 0;
    for (const Attempt& attempt : batch_) {
        if (const std::optional<Candidate>& candidate = attempt.candidate) {
            best = candidate->seconds < toBeat ? candidate->trial : best;
            toBeat = std::min(toBeat, candidate->seconds);
            board_.add(*candidate);
        }
    }
    if (Candidate* challenger = board_.find(best)) {
        challenger->nominated = true;
    }
    step_ = Step::Duels;
}

/// Rates each entrant against the first.
void Settling::takeDuel(const std::vector<Candidate*>& entrants, const RetimeReply& reply) {
    ++duels_;
    if (!reply.outcome.ok()) {
        if (reply.failedModule && reply.outcome.status != Status::RunTimeout) {
            task.contest.disqualify(entrants.at(*reply.failedModule)->trial, reply.outcome);
        } else {
            step_ = Step::Over;
        }
        return;
    }
    for (std::size_t index = 1; index < entrants.size(); ++index) {
        Candidate& entrant = *entrants[index];
        entrant.addDuel(entrants.front()->steadySeconds /
                        compareRounds(reply.samples.front(), reply.samples[index]).ratio);
        task.proposer.observe(entrant.config, entrant.steadySeconds);
    }
    const Candidate* holder = board_.leader();
    task.contest.record(task.contest.pairingOf(entrants, reply));
    if (board_.leader() == holder) {
        task.contest.pairingAllowance -= clock_.elapsed() - duelStartedAt_;
    }
    renewNominations(entrants, reply);
    task.contest.storeDrifts({entrants.begin() + 1, entrants.end()});
}

/// A tie that is too noisy to rule out a large gain does not dismiss a trial that was ever seen to be faster.
void Settling::renewNominations(const std::vector<Candidate*>& entrants, const RetimeReply& reply) {
    constexpr double largeGain = 1.1;
    constexpr double clearGain = 1.05;
    const auto leader = std::ranges::find(entrants, board_.leader());
    for (std::size_t index = 0; index < entrants.size(); ++index) {
        Candidate& entrant = *entrants[index];
        const bool trails = leader != entrants.end() && *leader != &entrant;
        const Comparison gain =
            trails ? compareRounds(reply.samples.at(leader - entrants.begin()), reply.samples[index]) : Comparison();
        const double quickest = std::min(entrant.hopedSeconds, std::ranges::min(reply.samples[index]));
        entrant.nominated =
            gain.tie && gain.ratio + gain.error > largeGain && quickest * clearGain < task.contest.bestSeconds();
        entrant.challenges = leader == entrants.end() || trails ? entrant.challenges + 1 : 0;
    }
}

std::vector<Attempt> Settling::finish() {
    if (step_ == Step::Control) {
        admitBatch(std::nullopt);
    }
    for (Attempt& attempt : batch_) {
        if (const Candidate* rated = attempt.candidate ? board_.find(attempt.candidate->trial) : nullptr) {
            attempt.candidate->steadySeconds = rated->steadySeconds;
        }
    }
    return std::move(batch_);
}

} // namespace tw
