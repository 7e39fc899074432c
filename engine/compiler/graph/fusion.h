#pragma once

#include "engine/compiler/graph/layer.h"

namespace tw::graph {

/// Finds the layers of the model's graph, which has been propagated, and a reason for every other node.
void fuseLayers(Model& model);

} // namespace tw::graph
