#pragma once

#include "engine/trial/statistics.h"
#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <array>
#include <filesystem>
#include <functional>

namespace tw {

struct RetimingRequest {
    std::filesystem::path study;
    std::array<std::int64_t, 2> trials{};
    /// For the rounds. Slow kernels take longer, since there is a least number of rounds.
    double seconds = 2;
    /// Empty for the usual one.
    std::filesystem::path settingsFile;
    /// Called while a job is awaited. By throwing, it abandons the work.
    std::function<void()> watcher = [] {};
};

struct Retiming {
    Task task;
    /// The stored trials with the new times: a sample for each round, and their median.
    std::array<Trial, 2> trials;
    /// Above 1 if the second is faster.
    Comparison comparison;
    /// How this timing differs from the trials' own, such as that the source has changed.
    std::vector<std::string> notices;

    /// Null for a tie.
    const Trial* winner() const { return comparison.tie ? nullptr : &trials[comparison.ratio > 1 ? 1 : 0]; }
};

/// Builds and checks two correct trials of one task again, and times them in turn, under the options of the later of
/// their runs. It waits for the machine's turn, and writes nothing to the study.
/// Throws InputError for trials that cannot be compared, and WorkError if one of them fails now.
Retiming retime(const RetimingRequest& request);

/// Such as "Trial 7 is faster: 1.31x ± 0.02 the speed of trial 3 (41.2 µs against 54 µs, 41 rounds)."
std::string verdictText(const Retiming& retiming);

} // namespace tw
