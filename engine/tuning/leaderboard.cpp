#include "engine/tuning/leaderboard.h"

#include "engine/measure/verdict.h"

#include <algorithm>

namespace tw {
namespace {

constexpr std::size_t placesKept = 12;
constexpr std::size_t controlsKept = 256;

} // namespace

void Leaderboard::add(Candidate candidate) {
    const auto place =
        std::upper_bound(candidates_.begin(), candidates_.end(), candidate.steadySeconds,
                         [](double seconds, const Candidate& other) { return seconds < other.steadySeconds; });
    candidates_.insert(place, std::move(candidate));
    if (candidates_.size() > placesKept) {
        const auto isDispensable = [&](const Candidate& other) { return !other.baseline && other.trial != champion_; };
        candidates_.erase(std::remove_if(candidates_.begin() + placesKept, candidates_.end(), isDispensable),
                          candidates_.end());
    }
}

void Leaderboard::remove(std::int64_t trial) {
    std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.trial == trial; });
}

Candidate* Leaderboard::baseline() {
    const auto found = std::find_if(candidates_.begin(), candidates_.end(),
                                    [](const Candidate& candidate) { return candidate.baseline; });
    return found == candidates_.end() ? nullptr : &*found;
}

std::vector<Candidate*> Leaderboard::finalists(std::size_t count) {
    constexpr double plausiblyFastest = 1.15;
    std::vector<Candidate*> finalists;
    for (Candidate& candidate : candidates_) {
        if (candidate.baseline) {
            continue;
        }
        if (candidate.trial == champion_) {
            finalists.insert(finalists.begin() + (finalists.empty() ? 0 : 1), &candidate);
        } else if (candidate.steadySeconds < plausiblyFastest * leader()->steadySeconds) {
            finalists.push_back(&candidate);
        }
    }
    finalists.resize(std::min(count, finalists.size()));
    return finalists;
}

void Leaderboard::addControl(double seconds) {
    if (controls_.size() == controlsKept) {
        controls_.erase(controls_.begin());
    }
    controls_.push_back(seconds / leader()->steadySeconds);
    usualDrift_ = medianOf(controls_);
}

double Leaderboard::drift() const {
    std::vector<double> latest(3, 1.0);
    std::copy_n(controls_.rbegin(), std::min(latest.size(), controls_.size()), latest.begin());
    if (controls_.size() == 1) {
        return controls_.back(); // The time that it is compared with was a single one too.
    }
    return medianOf(latest);
}

double Leaderboard::worstDrift() const {
    return controls_.empty() ? 1 : std::max(drift(), controls_.back());
}

} // namespace tw
