#pragma once

#include "engine/results/charts/chart.h"
#include "engine/results/mixes.h"

namespace tw::analysis {

/// Time against error. In place of a trial's id, a point has its mix's number.
Chart mixChart(const MixResults& results);

} // namespace tw::analysis
