#pragma once

#include "engine/results/packed_trials.h"
#include "engine/trial/task.h"

#include <vector>

namespace tw::ui {

/// An order of trials, as a plain value that any thread may use. Numbers come before texts, which are compared without
/// case and with their numbers by size. Trials without a value come last in either direction, and ties stay as tried.
struct TrialOrder {
    enum class By { Id, Task, Status, Gflops, Time, Field, Message };

    By by = By::Id;
    std::uint32_t field = 0;
    bool descending = true;

    /// What is needed of the tasks.
    struct Scale {
        std::vector<std::optional<std::int64_t>> flops;
        Unit unit;
    };

    /// These take positions among the trials.
    bool comesBefore(const PackedTrials& trials, const Scale& scale, int left, int right) const;
    /// They must be ascending.
    void sort(const PackedTrials& trials, const Scale& scale, std::vector<int>& positions) const;

    bool operator==(const TrialOrder&) const = default;
};

} // namespace tw::ui
