#pragma once

#include "engine/compiler/onnx/onnx_reader.h"

#include <onnx/onnx_pb.h>

#include <functional>
#include <set>

// The subgraphs of If, Loop and Scan. For the reader alone.
namespace tw::graph {

/// Calls `visit` on each name of a value, wherever the graph or its subgraphs spell it.
void forEachName(onnx::GraphProto& graph, const std::function<void(std::string&)>& visit);

/// Adds every name that the node's subgraphs read. Those that the main graph has too are its values.
void collectSubgraphReads(const onnx::NodeProto& node, std::set<std::string>& names);

/// Puts the nodes of the branch that it takes in the place of each decided If. The If stays, with no operands.
void inlineBranches(onnx::GraphProto& graph, const Decisions& decisions);

} // namespace tw::graph
