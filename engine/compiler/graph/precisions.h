#pragma once

#include "engine/compiler/graph/layer.h"

// The arithmetic of lowering a float32 layer's precision.
namespace tw::graph {

/// For a layer that is lowered to I8, what each channel of the input is divided by and its weights are multiplied by.
/// A few channels are often far larger than the rest, and would leave those only a few steps of a byte.
std::vector<float> smoothingOf(const Layer& layer);

/// Makes whole numbers of a lowered layer's weights, and returns their scales.
std::vector<float> quantiseWeights(const Layer& layer, std::vector<float>& weights);

} // namespace tw::graph
