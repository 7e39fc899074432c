#pragma once

#include "engine/trial/trial.h"

namespace tw {

/// A trial with what only the search needs to know of it.
struct TrialRecord {
    Trial trial;
    /// How much slower than usual the machine was. It guides the search, and never decides who leads.
    double drift = 1;
    /// The limit that a timed-out trial ran into.
    std::optional<double> timeoutSeconds;
    /// The timed-out trial that this one repeats under a longer limit.
    std::optional<std::int64_t> retryOf;

    std::optional<double> steadySeconds() const {
        return trial.seconds ? std::optional(*trial.seconds / drift) : std::nullopt;
    }
};

} // namespace tw
