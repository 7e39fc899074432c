#include "engine/tuning/contest/final.h"

#include "engine/base/text.h"
#include "engine/trial/statistics.h"

#include <algorithm>

namespace tw {
namespace {

constexpr int leastFinalRounds = 7;
constexpr int mostFinalRounds = 301;

/// The baseline first, if it works.
std::vector<Candidate*> finalEntrants(Leaderboard& board, std::size_t finalists) {
    std::vector<Candidate*> entrants = board.finalists(finalists);
    if (Candidate* baseline = board.baseline()) {
        entrants.insert(entrants.begin(), baseline);
    }
    return entrants;
}

} // namespace

FinalCost::FinalCost(TaskRun& task, std::size_t finalists)
    // The runner fetches the task's tensors, and a remote one is sent the modules.
    : setUp(task.jobs.terms().timesLocally() ? 0.015 : 0.1) {
    // About where weights outgrow a core's own caches, and need settling before each turn.
    constexpr std::int64_t manyWeights = 1 << 15;
    const TimingOptions& timing = task.jobs.terms().timing;
    const double calls = timing.adaptive() ? 1 : timing.numberOrDefault();
    const bool settles = timing.adaptive() && task.jobs.tunable().weightCount() > manyWeights;
    for (const Candidate* entrant : finalEntrants(task.contest.board, finalists)) {
        const double seconds = task.jobs.callSeconds(entrant->steadySeconds * task.contest.board.usualDrift());
        if (task.task.isProgram()) {
            // It has no warm-up, and a score that never varies needs three runs in all.
            setUp += timing.cooldownSeconds + (task.contest.isExact ? 2 * seconds : 0);
            round += task.contest.isExact ? 0 : timing.number.value_or(1) * seconds;
            continue;
        }
        setUp += 0.004 + 3 * seconds + (entrant->module.empty() ? 0.03 : 0) + timing.cooldownSeconds;
        round += std::max({0.002, (calls + 1) * seconds, timing.minRepeatSeconds.value_or(0)});
        round += settles ? std::min(settlingCalls * seconds, settlingSeconds) : 0;
    }
}

double FinalCost::least() const {
    return setUp + leastFinalRounds * round;
}

Final::Final(TaskRun& task, const RunClock& clock, double seconds, std::optional<double> deadline, Notices& notices)
    : Bout(task, "verify"), clock_(clock), notices_(notices), seconds_(seconds), end_(clock.elapsed() + seconds),
      deadline_(deadline), hadBaseline_(task.contest.board.baseline() != nullptr) {
    while (finalists_ > 2 && FinalCost(task, finalists_).least() > 1.05 * seconds) {
        --finalists_;
    }
}

std::vector<Candidate*> Final::entrants() {
    Leaderboard& board = task.contest.board;
    // Without its baseline, a verdict could not say whether anything was gained.
    if (isOver_ || hadBaseline_ != (board.baseline() != nullptr)) {
        return {};
    }
    std::vector<Candidate*> entrants = finalEntrants(board, finalists_);
    if (pairing_) {
        std::erase_if(entrants, [&](const Candidate* one) { return std::ranges::count(secondLook_, one->trial) == 0; });
    }
    return entrants;
}

RunRequest Final::request(const std::vector<Candidate*>& entrants) {
    const double seconds = pairing_ ? seconds_ / 2 : end_ - clock_.elapsed() - FinalCost(task, finalists_).setUp;
    return retiming(entrants, seconds, leastFinalRounds, mostFinalRounds);
}

void Final::take(const std::vector<Candidate*>& entrants, const RunReply& reply) {
    const auto& timed = std::get<RetimeReply>(reply);
    if (timed.outcome.ok()) {
        notices_.doubt(timed.conditions);
        const std::optional<Pairing> first = std::exchange(pairing_, task.contest.pairingOf(entrants, timed));
        for (Pairing::Entrant& entrant : pairing_->entrants) {
            if (const Pairing::Entrant* before = first ? first->find(entrant.trial) : nullptr) {
                entrant.seconds.insert(entrant.seconds.begin(), before->seconds.begin(), before->seconds.end());
            }
        }
        secondLook_ = first ? std::vector<std::int64_t>() : worthASecondLook(entrants.front()->trial);
        if (secondLook_.empty()) {
            storeVerdict();
        }
    } else if (timed.failedModule && (!pairing_ || timed.outcome.status != Status::RunTimeout)) {
        task.contest.disqualify(entrants.at(*timed.failedModule)->trial, timed.outcome);
        pairing_.reset();
    } else if (pairing_) {
        storeVerdict();
    } else {
        notices_.warn(
            {"The finalists of ", task.task.id, " could not be retimed: ", storedMessage(timed.outcome.message)});
        isOver_ = true;
    }
}

/// Where the noise hides what looks like a gain: that finalist, the winner, the leader and the baseline.
std::vector<std::int64_t> Final::worthASecondLook(std::int64_t firstEntrant) const {
    const std::int64_t winner = task.contest.standing().verdictOn(*pairing_).value_or(firstEntrant);
    std::optional<std::int64_t> hopeful;
    double gain = 1.02;
    for (const Pairing::Entrant& entrant : pairing_->entrants) {
        if (const double ratio = compareRounds(pairing_->find(winner)->seconds, entrant.seconds).ratio; ratio > gain) {
            hopeful = entrant.trial;
            gain = ratio;
        }
    }
    const double cost = std::max(seconds_ / 2, FinalCost(task, 2).least());
    if (!hopeful || (deadline_ && clock_.elapsed() + 1.5 * cost > *deadline_)) {
        return {};
    }
    return {*hopeful, winner, task.contest.board.leader()->trial, firstEntrant};
}

void Final::storeVerdict() {
    Pairing& pairing = *pairing_;
    pairing.verdict = task.contest.standing().verdictOn(pairing);
    task.contest.record(pairing);
    task.contest.verified = true;
    isOver_ = true;
    if (!pairing.verdict) {
        notices_.doubt(concat("The times of ", task.task.id,
                              " were too noisy for a verdict; close other programs, then resume the study."));
    } else if (const auto warning = noiseWarning(pairing.find(*pairing.verdict)->seconds)) {
        notices_.doubt(*warning, "noise");
    }
}

} // namespace tw
