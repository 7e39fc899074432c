#pragma once

#include "engine/compiler/graph/graph.h"

namespace tw::graph {

/// Gives every value its type and its shape, or the reason why it has none, and marks the constants. Only the
/// constants that decide a shape are computed. Throws InputError, naming the node, where shapes conflict.
void propagate(Graph& graph);

/// Whether there is a shape rule for the node's operator.
bool isKnownOperator(const Node& node);

} // namespace tw::graph
