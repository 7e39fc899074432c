#pragma once

#include "engine/compiler/graph/layer.h"

// Each pass has a file of its own, and may throw InputError. loadModel, in compiler/model.cpp, lists them in order.
namespace tw::graph {

/// Gives every input its shape, and notes what it assumed.
void bindInputs(Model& model);

/// Gives every value its type and its shape, or the reason why it has none, and marks the constants. Only the
/// constants that decide a shape are computed. The error names the node where shapes conflict.
///
/// An operator that is made of others (expansions/expansion.h) is replaced by them on the way.
void propagate(Model& model);

/// Where only one row of a result is taken, as a classifier takes its first token, the layers before compute no other.
void pruneRows(Model& model);

/// Finds the layers, and a reason for every other node.
void fuseLayers(Model& model);

/// Gives float32 layers the chosen precisions.
void lowerPrecisions(Model& model, const PrecisionChoice& choice);

/// Gives the parts of a Concat of images their homes in its result, and lets convolutions work on such slices.
void placeSlices(Model& model);

/// Notes what keeps layers from being tuned, or the model from being exported.
void noteObstacles(Model& model);

} // namespace tw::graph
