#pragma once

#include "engine/compiler/graph/graph.h"

namespace tw::graph {

/// Puts each node after those whose outputs it reads. The standard asks for that, but edited models break it and
/// runtimes accept them. If a cycle prevents it, the graph is spoilt, and a node that depends on the cycle is
/// described.
std::optional<std::string> sortNodes(Graph& graph);

} // namespace tw::graph
