#pragma once

#include "engine/compiler/graph/node_view.h"
#include "engine/compiler/model.h"

namespace tw::graph {

/// One call of a kernel: a Conv or a MatMul, with the nodes that were fused into it.
///
/// Values keep the file's layout. A convolution's input, residual and output are therefore NCHW (or NCW) where its
/// kernel's are NHWC, and a matmul's inputs may still have to be broadcast to its batch.
struct Layer {
    Operator op;
    /// The Conv or MatMul.
    NodeId anchor = none;
    /// All the nodes that it stands for, in order. It runs in the place of the last, when all its inputs exist.
    std::vector<NodeId> nodes;
    /// In the order of inputsOf(op).
    std::vector<ValueId> inputs;
    ValueId output = none;

    /// The nodes that scale or shift each output channel, which are folded into the weights and the bias.
    std::vector<NodeId> channelSteps;
    /// The PRelu or LeakyRelu that gives the slope.
    NodeId slopeNode = none;
    /// A Conv's weights and bias, if either is computed at run time. It then has no channel steps.
    std::vector<ValueId> lateConstants;
};

struct Model {
    ModelOptions options;
    Graph graph;
    /// In an order in which they can run.
    std::vector<Layer> layers;
    /// For each node, why it is not a layer's anchor; empty if it is one.
    std::vector<std::string> reasons;
    std::vector<std::string> notices;
};

std::vector<ModelInput> inputsOf(const Graph& graph);

/// Reads no weights. Throws InputError.
Model loadModel(const std::filesystem::path& path, const ModelOptions& options = {});

/// The layer's constants with everything folded in, in the order and the layout of constantsOf(layer.op).
/// This is where weights are read. Throws InputError, naming the tensor and its file.
std::vector<std::vector<float>> foldedConstants(const Graph& graph, const Layer& layer);

/// The last of those constants, for a layer that has a slopeNode.
std::vector<float> slopesOf(const Graph& graph, const Layer& layer);

/// The layer of a Conv or a MatMul alone. Throws NotKnown with the reason why it has none.
Layer bareLayer(const NodeView& view, NodeId id);

} // namespace tw::graph
