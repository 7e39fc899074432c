#pragma once

#include "engine/compiler/families/plan.h"

#include <vector>

namespace tw {

/// A guess at the cycles of one call, good enough to choose where a search starts.
double estimatedCycles(const Plan& plan);

/// What the cost model learns from: register use, cache footprints, tail waste. Alike for every operator.
std::vector<float> featuresOf(const Plan& plan);

} // namespace tw
