#pragma once

#include "engine/results/trial_set.h"

#include <array>

// The best result for each pair of values of two knobs.
namespace tw::analysis {

struct HeatCell {
    std::int64_t trials = 0, failures = 0;
    /// Its best trial or, if all failed, the first. Zero if it was never tried.
    std::int64_t trial = 0;
    /// Of that trial, as it was first timed. Zero unless one succeeded.
    double seconds = 0;

    bool timed() const { return seconds > 0; }
};

struct HeatAxis {
    std::string knob;
    /// In the order of comesBefore.
    std::vector<KnobValue> values;
};

struct HeatMap {
    std::string title;
    /// How to read it, and what is left out.
    std::string note;
    /// Why there is nothing to draw.
    std::string emptyText;
    Unit unit;
    HeatAxis columns, rows;
    /// Row by row.
    std::vector<HeatCell> cells;
    /// The ends of the scale. They are some way apart even if the cells are not, so that noise stays faint.
    double bestSeconds = 0, worstSeconds = 0;

    const HeatCell& at(std::size_t column, std::size_t row) const {
        return cells.at(row * columns.values.size() + column);
    }
    /// From 0 at the worst end of the scale to 1 at the best, in proportion to speed.
    double heatOf(const HeatCell& cell) const;
};

/// Those of `wanted` that the set has, then the most important of the others, or else those with the most values.
/// It ranks the knobs only if it must. A name is empty if the set has too few.
std::array<std::string, 2> knobsForHeatMap(const TrialSet& set, std::array<std::string, 2> wanted = {});

/// The first knob runs across. Of a knob with too many values, those with the best results are kept.
HeatMap heatMapOf(const TrialSet& set, const std::array<std::string, 2>& knobs, std::size_t mostColumns,
                  std::size_t mostRows);

} // namespace tw::analysis
