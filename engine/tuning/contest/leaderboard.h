#pragma once

#include "engine/study/records.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/run_messages.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tw {

/// A correct trial that may still win.
struct Candidate {
    std::int64_t trial = 0;
    Config config;
    bool baseline = false;
    /// As it was measured, divided by `pace`.
    double seconds = 0;
    /// What it would have taken had the machine been as it was for the task's first trial.
    double steadySeconds = 0;
    /// Steady times found side by side with the anchor. If there are any, `steadySeconds` is their median.
    std::vector<double> duels;
    /// Empty for an earlier run's trial until it is built again: a module that a study names is never loaded.
    std::filesystem::path module;
    KernelObject object;
    /// How slow its device was beside the home device.
    double pace = 1;
    /// What it may take at best, had nothing disturbed its measurement.
    double hopedSeconds = seconds;
    /// Whether it is owed a pairing with the leader.
    bool nominated = false;
    /// Its pairings as a challenger, since it last led.
    std::size_t challenges = 0;

    /// The measured time over the steady one.
    double drift() const { return seconds * pace / steadySeconds; }
    KernelModule kernel() const { return {module, object.symbol}; }
    void addDuel(double steady);
};

/// Of a trial that has a time. It has no module yet.
Candidate candidateOf(const TrialRecord& record);

/// A task's fastest candidates and its baseline, and how the machine's speed has moved since the first trial.
/// It nominates challengers; who leads is for the Standing to say.
/// Pointers into it are null where there is no such candidate, and last until the next add() or remove().
class Leaderboard {
public:
    static constexpr std::size_t mostChallenges = 3;

    /// One that is on the board already stays as it is.
    void add(Candidate candidate);
    void remove(std::int64_t trial);

    Candidate* find(std::int64_t trial);
    std::vector<std::int64_t> trials() const;

    void setLeader(std::int64_t trial) { leader_ = trial; }
    /// If that trial could not be repeated, the one with the least steady time stands in.
    Candidate* leader();
    Candidate* baseline();

    /// The fixed point of steady times: the baseline, until the leader is so much faster that it takes over.
    /// Were each leader measured against the last, their errors would add up, and all in one direction.
    Candidate* anchor();

    /// Up to `count` that are nominated or seem faster than the leader, and have challenges left. None is the anchor.
    std::vector<Candidate*> challengers(std::size_t count);

    /// Up to `count` that could plausibly be the fastest, the leader first and the baseline not among them.
    std::vector<Candidate*> finalists(std::size_t count);

    /// Takes a control's time over its steady time.
    void addControl(double drift);

    /// Oldest first.
    const std::vector<double>& controls() const { return controls_; }

    /// How slow the machine is now. One odd control does not move it.
    double drift() const;

    /// What the leader should take as the machine is now.
    std::optional<double> leaderSecondsNow();
    /// How slow the machine has been for most of the run.
    double usualDrift() const { return usualDrift_; }

private:
    std::vector<Candidate*> rankedBy(double Candidate::* time);

    std::vector<Candidate> candidates_;
    std::int64_t leader_ = 0;
    std::int64_t anchor_ = 0;
    std::vector<double> controls_;
    double usualDrift_ = 1;
};

} // namespace tw
