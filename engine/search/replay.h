#pragma once

#include "engine/trial/trial.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace tw {

/// Runs a tuner against measured trials in place of hardware. Their configs are the valid ones; the tuner learns
/// a result only by spending a trial on it. Of a config measured twice, the first result counts.
class Replay {
public:
    /// The trials are those of one task. Throws InputError if there are none, or their knobs differ.
    explicit Replay(std::vector<Trial> measured);

    /// The trials in the order tried, numbered from 1: fewer than asked for if the space runs out.
    /// No config is a baseline. The tuner proposes `batch` configs before it sees their results.
    std::vector<Trial> run(std::string_view tuner, std::int64_t trials, std::uint64_t seed, int batch = 1) const;

    /// The number of distinct configs.
    std::size_t size() const { return points_.size(); }

    /// The least time in the space. Nothing if every config failed.
    std::optional<double> optimum() const;

private:
    Space space_;
    /// Sorted, and parallel to `trials_`.
    std::vector<Point> points_;
    std::vector<Trial> trials_;
};

} // namespace tw
