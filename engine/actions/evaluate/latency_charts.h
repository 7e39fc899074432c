#pragma once

#include "engine/actions/evaluate/evaluation.h"
#include "engine/results/charts/chart.h"

// The charts of a whole model's evaluation.
namespace tw::analysis {

/// Such as "12.3 ms ± 0.05 ms".
std::string latencyText(const Latency& latency);

/// The model with its baselines and with its tuned configs, and the estimate beside them.
Chart latencyChart(const Evaluation& evaluation);

/// Positions in the evaluation's layers, the slowest tuned one first.
std::vector<std::size_t> slowestLayers(const Evaluation& evaluation, std::size_t most);

/// One row for each of these layers.
Chart layerChart(const Evaluation& evaluation, const std::vector<std::size_t>& layers);

} // namespace tw::analysis
