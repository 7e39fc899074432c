#pragma once

#include "engine/compiler/onnx/onnx_reader.h"

#include <onnx/onnx_pb.h>

#include <set>

// The subgraphs of If, Loop and Scan. For the reader alone.
namespace tw::graph {

/// Adds every name that the node's subgraphs read. Those that the main graph has too are its values.
void collectSubgraphReads(const onnx::NodeProto& node, std::set<std::string>& names);

/// Puts the nodes of the branch that it takes in the place of each decided If. The If stays, with no operands.
void inlineBranches(onnx::GraphProto& graph, const Decisions& decisions);

} // namespace tw::graph
