#pragma once

#include "engine/compiler/graph/layer.h"

// Each pass has a file of its own, and may throw InputError. loadModel, in compiler/model.cpp, lists them in order.
namespace tw::graph {

/// Rewrites each Gemm as a MatMul with helper nodes for its transposes, scales and addend. Folding and fusion then
/// absorb the helpers that a kernel can hold, and the others remain as ordinary nodes.
void splitGemms(Model& model);

/// Gives every input its shape, and notes what it assumed.
void bindInputs(Model& model);

/// Gives every value its type and its shape, or the reason why it has none, and marks the constants. Only the
/// constants that decide a shape are computed. The error names the node where shapes conflict.
///
/// A node that `isCompiled` but cannot be folded is a step of the model even on weights, as is all that follows.
void propagate(Model& model, bool (*isCompiled)(const Node&));

/// Finds the layers, and a reason for every other node.
void fuseLayers(Model& model);

/// Notes what keeps layers from being tuned, or the model from being exported.
void noteObstacles(Model& model);

} // namespace tw::graph
