#pragma once

#include <cstdint>
#include <optional>

namespace tw {

/// A run ends at the first of its limits. Baselines count as trials; retiming and retries do not.
struct Budget {
    /// Over all tasks.
    std::optional<std::int64_t> trials;
    std::optional<std::int64_t> trialsPerTask;
    std::optional<double> seconds;
    /// A task ends after this many trials without a new best.
    std::optional<std::int64_t> earlyStopping;

    bool empty() const { return !trials && !trialsPerTask && !seconds && !earlyStopping; }
    bool operator==(const Budget&) const = default;
};

} // namespace tw
