#pragma once

#include "engine/results/charts/chart.h"
#include "engine/results/importance.h"

// The charts of one task's trials.
namespace tw::analysis {

/// The task's, in a size that suits the better trials.
Unit unitFor(const TrialSet& set);

/// Why the set has no timed trial to show, or empty if it has one.
std::string whyNothingIsTimed(const TrialSet& set);

/// One bar for each of the first `mostKnobs` knobs, in the ranking's order.
Chart importanceChart(const Importance& importance, std::size_t mostKnobs);

/// The one that was asked for, or else the first that varies.
std::string knobToShow(const TrialSet& set, const std::string& wanted);

/// Every trial above its value of the knob, with the fastest and the median of each value.
Chart knobChart(const TrialSet& set, const std::string& knob);

/// Every trial in the order tried, with the best so far and the baseline.
Chart progressChart(const TrialSet& set);

} // namespace tw::analysis
