#pragma once

#include "engine/trial/operator.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tw::bench {

/// Aligned to a page and filled with NaN. Every side gets its memory here, so none is favoured by its allocator.
using Buffer = std::shared_ptr<float>;
Buffer allocate(std::size_t bytes);

/// An operator with the values that all sides compute it on.
struct Problem {
    Problem(const Operator& op, int threads);

    Operator op;
    int threads;
    std::vector<Buffer> inputs;
    std::vector<Buffer> constants;
    std::size_t outputElements;
};

/// A side that is ready to be timed: its weights are packed and its memory is allocated.
struct Kernel {
    std::function<void()> run;
    /// The last run's output in the operator's own layout. Unset where there is none to check.
    std::function<Buffer()> output;
    /// Which implementation the library chose.
    std::string detail;
    /// For one run, where that is not the operator's count.
    double flop = 0;
};

/// One way of computing the problem.
struct Side {
    /// "oneDNN", "OpenBLAS", "Tunewright" or "FMA peak".
    std::string maker;
    std::string variant;
    std::function<Kernel()> prepare;
};

std::vector<Side> oneDnnSides(const Problem& problem);
std::vector<Side> sgemmSides(const Problem& problem);
Side fmaPeakSide(int threads);

/// An exported library or a trial's module, as "PATH:SYMBOL" or "LABEL=PATH:SYMBOL".
/// With cold weights, calls go round enough copies of them to overflow the cores' own caches, as in a model.
Side librarySide(const Problem& problem, const std::string& argument, bool coldWeights);

} // namespace tw::bench
