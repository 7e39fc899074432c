#pragma once

#include "engine/compiler/graph/layer.h"
#include "engine/compiler/graph/uses.h"

// What exporters spell with several nodes, and one kernel does.
namespace tw::graph {

/// What patterns are sought in.
struct Surroundings {
    const Graph& graph;
    const Uses& uses;
    Constants& constants;

    NodeView viewOf(NodeId id) const { return {graph, graph.nodes[id], constants}; }
    /// Of a constant that is one number.
    std::optional<double> numberIn(NodeId id, std::size_t input) const;
};

struct SpelledActivation {
    Activation activation = Activation::None;
    /// In order. Only the last one's result is read elsewhere.
    std::vector<NodeId> nodes;
};

/// The GELU or SiLU that is all that reads the value, in whatever order it multiplies and adds.
std::optional<SpelledActivation> activationAfter(const Surroundings& around, ValueId value);

/// The attention that this Softmax is the middle of.
std::optional<Layer> attentionAround(const Surroundings& around, NodeId softmax);

} // namespace tw::graph
