#pragma once

#include "engine/compiler/graph/layer.h"

// Where a model holds its numbers in less than float32, and a kernel can take them so.
namespace tw::graph {

/// Sets a new layer's weights and its operator's format. With integer sums, its input becomes the quantised one.
void findStoredOperands(const NodeView& anchor, Layer& layer);

/// Of a QuantizeLinear or a DequantizeLinear, if it has one scale and one zero, and its integers are bytes.
std::optional<Quantisation> rangeOfBytes(const NodeView& view);

/// The node that makes the value, beyond any Identity. Null for an input or an initializer.
const Node* makerOf(const Graph& graph, ValueId id);

/// The narrow float that a float32 was widened from, or else the value itself.
ValueId beforeWidening(const Graph& graph, ValueId id);

} // namespace tw::graph
