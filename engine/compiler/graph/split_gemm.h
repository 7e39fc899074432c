#pragma once

#include "engine/compiler/graph/graph.h"

namespace tw::graph {

/// Rewrites each Gemm as a MatMul with helper nodes for its transposes, scales and addend. Folding and fusion then
/// absorb the helpers that a kernel can hold, and the others remain as ordinary nodes.
void splitGemms(Graph& graph);

} // namespace tw::graph
