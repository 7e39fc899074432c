#include "engine/results/standing.h"

#include "engine/trial/statistics.h"

#include <algorithm>

namespace tw {
namespace {

using Entrant = Pairing::Entrant;

const Entrant* baselineIn(const Pairing& pairing) {
    const auto found = std::ranges::find(pairing.entrants, true, &Entrant::baseline);
    return found == pairing.entrants.end() ? nullptr : &*found;
}

bool beats(const Entrant& challenger, const Entrant& holder) {
    const Comparison gain = compareMedians(holder.seconds, challenger.seconds);
    return !gain.tie && gain.ratio > 1;
}

/// The holder, or else whoever beats it by the most.
const Entrant& strongest(const Entrant& holder, const Pairing& pairing) {
    const Entrant* winner = &holder;
    double widest = 1;
    for (const Entrant& entrant : pairing.entrants) {
        const double gain = compareRounds(holder.seconds, entrant.seconds).ratio;
        if (gain > widest && beats(entrant, holder)) {
            winner = &entrant;
            widest = gain;
        }
    }
    return *winner;
}

} // namespace

const Entrant* Pairing::find(std::int64_t trial) const {
    const auto found = std::ranges::find(entrants, trial, &Entrant::trial);
    return found == entrants.end() ? nullptr : &*found;
}

bool isSlowerInPlace(const std::vector<double>& tuned, const std::vector<double>& baseline) {
    constexpr double widestError = 0.05;
    const Comparison gain = compareMedians(baseline, tuned);
    return gain.ratio < 1 && (!gain.tie || gain.error < widestError);
}

std::int64_t winnerInPlace(const Pairing& finalists, std::int64_t leader) {
    const Entrant* holder = finalists.find(leader);
    if (const Entrant* baseline = baselineIn(finalists);
        baseline != nullptr && isSlowerInPlace(holder->seconds, baseline->seconds)) {
        holder = baseline;
    }
    return strongest(*holder, finalists).trial;
}

void Standing::addUnpaired(Timed timed, std::int64_t run, bool isBaseline) {
    if (history_.empty() || timed.seconds < lead()->seconds) {
        history_.push_back({timed.trial, timed.seconds, isBaseline ? timed : baseline_, run, timed.trial});
    }
}

const Entrant& Standing::winnerOf(const Pairing& pairing) const {
    const Entrant* baseline = baselineIn(pairing);
    const Entrant* holder = history_.empty() ? nullptr : pairing.find(lead()->trial);
    holder = holder != nullptr ? holder : baseline != nullptr ? baseline : &pairing.entrants.front();
    const Entrant& winner = strongest(*holder, pairing);
    return baseline != nullptr && medianOf(baseline->seconds) < medianOf(winner.seconds) ? *holder : winner;
}

std::optional<std::int64_t> Standing::verdictOn(const Pairing& finalists) const {
    constexpr double undeniableGain = 1.05;
    const Entrant& winner = winnerOf(finalists);
    const Entrant* baseline = baselineIn(finalists);
    if (baseline == nullptr || beats(winner, *baseline)) {
        return winner.trial;
    }
    const Entrant& other = strongest(*baseline, finalists);
    const bool tooNoisy = &other == baseline && compareRounds(baseline->seconds, winner.seconds).ratio > undeniableGain;
    return tooNoisy ? std::nullopt : std::optional(other.trial);
}

Lead Standing::leadOf(const Entrant& winner, const Pairing& pairing) const {
    Lead next{winner.trial, medianOf(winner.seconds), baseline_, pairing.run, pairing.afterTrial};
    next.verified = pairing.verdict == winner.trial;
    if (const Entrant* baseline = winner.baseline ? &winner : baselineIn(pairing)) {
        next.baseline = {baseline->trial, medianOf(baseline->seconds)};
        if (next.verified && baseline != &winner) {
            next.error = compareMedians(baseline->seconds, winner.seconds).error;
        }
    }
    return next;
}

bool Standing::replacesLead(const Lead& next, const Pairing& pairing) const {
    if (history_.empty()) {
        return true;
    }
    const Lead& now = *lead();
    if (next.trial == now.trial) {
        // A busy machine only ever adds time, so a calmer pairing has the better figures.
        const bool better = next.seconds < 0.99 * now.seconds || (!contested_ && pairing.entrants.size() > 1);
        return next.verified || (better && !now.verified && next.speedup().value_or(1) >= 1);
    }
    if (pairing.find(now.trial) != nullptr || !hasPairing_) {
        return true;
    }
    // The two have never met, as after a merge, but each has met the baseline.
    const bool better = next.baseline && now.baseline ? *next.speedup() > *now.speedup() : next.seconds < now.seconds;
    return better && pairing.entrants.size() > 1;
}

void Standing::add(const Pairing& pairing) {
    if (pairing.entrants.empty()) {
        return;
    }
    const Entrant* declared = pairing.verdict ? pairing.find(*pairing.verdict) : nullptr;
    const Entrant& winner = declared != nullptr ? *declared : winnerOf(pairing);
    const Lead next = leadOf(winner, pairing);
    if (replacesLead(next, pairing)) {
        if (!next.verified && !history_.empty() && lead()->trial == next.trial) {
            // Better figures for the same leader are no progress, so they replace the old ones.
            history_.back().seconds = next.seconds;
            history_.back().baseline = next.baseline;
        } else {
            history_.push_back(next);
        }
        samples_ = winner.seconds;
        contested_ = pairing.entrants.size() > 1;
    }
    if (next.baseline && (!baseline_ || next.baseline->seconds < baseline_->seconds)) {
        baseline_ = next.baseline;
    }
    hasPairing_ = true;
}

} // namespace tw
