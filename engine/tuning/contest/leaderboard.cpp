#include "engine/tuning/contest/leaderboard.h"

#include "engine/base/text.h"
#include "engine/trial/statistics.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

constexpr std::size_t placesKept = 8;
constexpr std::size_t controlsKept = 256;

} // namespace

void Candidate::addDuel(double steady) {
    duels.push_back(steady);
    steadySeconds = medianOf(duels);
}

Candidate candidateOf(const TrialRecord& record) {
    const Trial& trial = record.trial;
    return {trial.id, trial.config, trial.baseline, trial.seconds.value(), record.steadySeconds().value()};
}

void Leaderboard::add(Candidate candidate) {
    if (find(candidate.trial) != nullptr) {
        return;
    }
    candidates_.push_back(std::move(candidate));
    std::set<std::int64_t> kept = {leader_, anchor_};
    for (const auto time : {&Candidate::steadySeconds, &Candidate::seconds}) {
        const std::vector<Candidate*> ranked = rankedBy(time);
        for (std::size_t place = 0; place < std::min(placesKept, ranked.size()); ++place) {
            kept.insert(ranked[place]->trial);
        }
    }
    for (std::size_t nominees = 0; const Candidate* one : rankedBy(&Candidate::hopedSeconds)) {
        if (one->nominated && ++nominees <= placesKept) {
            kept.insert(one->trial);
        }
    }
    std::erase_if(candidates_, [&](const Candidate& other) { return !other.baseline && !kept.contains(other.trial); });
}

void Leaderboard::remove(std::int64_t trial) {
    std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.trial == trial; });
}

std::vector<Candidate*> Leaderboard::rankedBy(double Candidate::* time) {
    std::vector<Candidate*> ranked;
    ranked.reserve(candidates_.size());
    for (Candidate& candidate : candidates_) {
        ranked.push_back(&candidate);
    }
    std::ranges::sort(ranked, {}, [time](const Candidate* one) { return std::pair(one->*time, one->trial); });
    return ranked;
}

Candidate* Leaderboard::find(std::int64_t trial) {
    const auto found = std::ranges::find(candidates_, trial, &Candidate::trial);
    return found == candidates_.end() ? nullptr : &*found;
}

std::vector<std::int64_t> Leaderboard::trials() const {
    return transformed(candidates_, &Candidate::trial);
}

Candidate* Leaderboard::leader() {
    if (Candidate* leader = find(leader_)) {
        return leader;
    }
    return candidates_.empty() ? nullptr : &*std::ranges::min_element(candidates_, {}, &Candidate::steadySeconds);
}

Candidate* Leaderboard::baseline() {
    const auto found = std::ranges::find(candidates_, true, &Candidate::baseline);
    return found == candidates_.end() ? nullptr : &*found;
}

Candidate* Leaderboard::anchor() {
    Candidate* anchor = anchor_ == 0 ? baseline() : find(anchor_);
    if (anchor == nullptr || anchor->steadySeconds > 3 * leader()->steadySeconds) {
        anchor = leader();
    }
    anchor_ = anchor == nullptr ? 0 : anchor->trial;
    return anchor;
}

std::vector<Candidate*> Leaderboard::challengers(std::size_t count) {
    constexpr double seemsFaster = 0.97;
    std::vector<Candidate*> challengers = rankedBy(&Candidate::hopedSeconds);
    std::erase_if(challengers, [holder = leader(), fixed = anchor()](const Candidate* one) {
        const bool presses = one->nominated || one->steadySeconds < seemsFaster * holder->steadySeconds;
        return one == holder || one == fixed || !presses || one->challenges >= mostChallenges;
    });
    challengers.resize(std::min(count, challengers.size()));
    return challengers;
}

std::vector<Candidate*> Leaderboard::finalists(std::size_t count) {
    constexpr double plausiblyFastest = 1.15;
    std::vector<Candidate*> finalists;
    const auto admit = [&](Candidate* candidate) {
        if (candidate != nullptr && !candidate->baseline && finalists.size() < count &&
            std::ranges::find(finalists, candidate) == finalists.end()) {
            finalists.push_back(candidate);
        }
    };
    admit(leader());
    // In turn by corrected and by measured time: a busy machine slows some kernels more than others, which no
    // correction can know, while a kernel that was ever measured as fast usually is.
    const std::vector<Candidate*> steady = rankedBy(&Candidate::steadySeconds);
    const std::vector<Candidate*> measured = rankedBy(&Candidate::seconds);
    for (std::size_t place = 0; place < steady.size(); ++place) {
        if (steady[place]->steadySeconds < plausiblyFastest * steady.front()->steadySeconds) {
            admit(steady[place]);
        }
        if (measured[place]->seconds < plausiblyFastest * measured.front()->seconds) {
            admit(measured[place]);
        }
    }
    return finalists;
}

void Leaderboard::addControl(double drift) {
    if (controls_.size() == controlsKept) {
        controls_.erase(controls_.begin());
    }
    controls_.push_back(drift);
    usualDrift_ = medianOf(controls_);
}

std::optional<double> Leaderboard::leaderSecondsNow() {
    return leader() == nullptr ? std::nullopt : std::optional(leader()->steadySeconds * drift());
}

double Leaderboard::drift() const {
    if (controls_.size() == 1) {
        return controls_.back(); // The time that it is compared with was a single one too.
    }
    std::vector<double> latest(3, 1.0);
    std::copy_n(controls_.rbegin(), std::min(latest.size(), controls_.size()), latest.begin());
    return medianOf(latest);
}

} // namespace tw
