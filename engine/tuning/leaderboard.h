#pragma once

#include "engine/protocol/build_messages.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tw {

/// A correct trial that may still win.
struct Candidate {
    std::int64_t trial = 0;
    Config config;
    bool baseline = false;
    /// As it was measured.
    double seconds = 0;
    /// What it would have taken had the machine been as it was for the task's first trial.
    double steadySeconds = 0;
    /// Empty for an earlier run's trial until it is built again: a module that a study names is never loaded.
    std::filesystem::path module;
    KernelObject object;
};

/// A task's fastest candidates and its baseline, and how the machine's speed has moved since the first trial.
class Leaderboard {
public:
    void add(Candidate candidate);
    void remove(std::int64_t trial);

    /// Null if there is none. Adding and removing invalidate the pointers.
    Candidate* leader() { return candidates_.empty() ? nullptr : &candidates_.front(); }
    Candidate* baseline();

    /// The winner of an earlier verdict stays on the board, and among the finalists.
    void setChampion(std::int64_t trial) { champion_ = trial; }

    /// Up to `count` that could plausibly be the fastest, the baseline not among them.
    std::vector<Candidate*> finalists(std::size_t count);

    /// Takes a new time for the leader.
    void addControl(double seconds);

    /// Each control's time over the leader's steady time, oldest first.
    const std::vector<double>& controls() const { return controls_; }

    /// How slow the machine is now. One odd control does not move it.
    double drift() const;

    /// The same, if the latest control is to be believed where it is worse.
    double worstDrift() const;

    /// How slow the machine has been for most of the run.
    double usualDrift() const { return usualDrift_; }

private:
    std::vector<Candidate> candidates_;
    std::int64_t champion_ = 0;
    std::vector<double> controls_;
    double usualDrift_ = 1;
};

} // namespace tw
