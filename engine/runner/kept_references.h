#pragma once

#include "engine/runner/notes.h"
#include "engine/runner/recent_cache.h"
#include "engine/runner/reference.h"
#include "engine/trial/messages/blocking_worker.h"

#include <map>

namespace tw {

/// The right results, which the supervisor keeps so that they outlast its children.
class KeptReferences {
public:
    /// Computes them if need be.
    void send(const Operator& op, BlockingWorker& child);

    /// An own kernel's reference is the user's code, so only a child may run it. A run has one such kernel.
    void send(const std::string& key, int draw, BlockingWorker& child);
    void keep(const ResultsPiece& piece);
    void forgetResults() { results_.clear(); }

private:
    RecentCache<Expectation> expectations_{std::size_t{1} << 29};
    std::string resultsKey_;
    /// By draw.
    std::map<int, std::string> results_;
    std::string arriving_;
};

} // namespace tw
