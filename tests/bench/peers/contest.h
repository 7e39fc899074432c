#pragma once

#include "tests/bench/peers/problem.h"

namespace tw::bench {

struct Score {
    const Side* side = nullptr;
    std::string detail;
    /// For one call, in the side's best round.
    double seconds = 0;
    double gflops = 0;
    /// The median round shows how disturbed the machine was.
    double medianSeconds = 0;
    /// Why the side was not timed; empty if it was.
    std::string failure;
};

/// Checks every side's output against the first one's, then times them in turn, round after round, for about
/// `seconds` in all. Each side has a process of its own, pinned to the same cores and frozen outside its turn, so
/// that all keep their default threading and none suffers from another's spinning threads.
std::vector<Score> holdContest(const Problem& problem, const std::vector<Side>& sides, double seconds);

} // namespace tw::bench
