#pragma once

#include "engine/measure/notes.h"
#include "engine/measure/recent_cache.h"
#include "engine/measure/reference.h"
#include "engine/protocol/blocking_worker.h"

namespace tw {

/// The right results, which the supervisor keeps so that they outlast its children.
class KeptReferences {
public:
    /// Computes them if need be.
    void send(const Operator& op, BlockingWorker& child);

    /// An own kernel's reference is the user's code, so only a child may run it. A run has one such kernel.
    void send(const std::string& key, BlockingWorker& child);
    void keep(const std::string& key, const ResultsPiece& piece);

private:
    RecentCache<Expectation> expectations_{std::size_t{1} << 29};
    /// Empty until the results are whole.
    std::string resultsKey_;
    std::string results_;
};

} // namespace tw
