#pragma once

#include "engine/compiler/families/plan.h"

#include <vector>

namespace tw {

/// Cycles that the register tiles take for one step of the depth, on a core with two FMA and two load units.
double tileCycles(const Plan& plan);

/// A guess at the cycles of one call, good enough to choose where a search starts.
double estimatedCycles(const Plan& plan);

/// What the cost model learns from: register use, cache footprints, tail waste. Alike for every operator.
std::vector<float> featuresOf(const Plan& plan);

} // namespace tw
