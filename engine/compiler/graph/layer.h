#pragma once

#include "engine/compiler/graph/node_view.h"
#include "engine/compiler/model.h"
#include "engine/trial/precision_choice.h"

namespace tw::graph {

/// Something that is done to attention's scores before their softmax.
struct ScoreStep {
    enum Kind { Scale, Add, KeepIf, KeepUnless };

    Kind kind = Scale;
    double factor = 1;
    /// What is added, or takes the place of a score that is not kept.
    ValueId operand = none;
    ValueId condition = none;
    /// Of the scores at that point.
    Shape shape;
};

struct AttentionParts {
    /// The shape of the first product, and that in which the masks meet it.
    Shape products, scores;
    std::vector<ScoreStep> steps;
    /// If not, the layer's second input has a column for each key.
    bool keysAreRows = false;

    /// Samples, heads, queries and keys.
    Shape kernelSizes() const;
};

/// The operands of a QuantizeLinear or a DequantizeLinear. Without them, the scale is 1 and the zero is 0.
struct Quantisation {
    ValueId scale = none, zero = none;
};

/// A layer's weights as the file holds them, before any Cast, Transpose or DequantizeLinear that the kernel makes
/// needless.
struct StoredWeights {
    ValueId values = none;
    Quantisation quantisation;
    /// Whether a dense's are [k,n].
    bool depthFirst = false;
    /// What is taken from unsigned values and their zeros, to make them signed.
    float offset = 0;
};

/// The work of a kernel: a Conv, a MatMul, an attention or a recurrence's product, with the nodes fused into it.
///
/// Values keep the file's layout. A convolution's input, residual and output are therefore NCHW (or NCW) where its
/// kernel's are NHWC, and a matmul's inputs may still have to be broadcast to its batch.
struct Layer {
    /// With open rows, the last of kernelsOf.
    Operator op;
    /// The Conv, the first MatMul, or the recurrence.
    NodeId anchor = none;
    /// All the nodes that it stands for, in order. It runs in the place of the last, when all its inputs exist.
    std::vector<NodeId> nodes;
    /// In the order of inputsOf(op), without the ranges. After those may come what a mask or a recurrence is made from.
    std::vector<ValueId> inputs;
    ValueId output = none;

    /// The nodes that scale or shift each output channel, which are folded into the weights and the bias.
    std::vector<NodeId> channelSteps;
    /// The PRelu or LeakyRelu that gives the slope.
    NodeId slopeNode = none;
    /// A Conv's weights and bias, if either is computed at run time. It then has no channel steps.
    std::vector<ValueId> lateConstants;

    /// Of a dense, or the queries of an attention.
    Size rows = 1;
    /// How often the kernel is called: for each step of a recurrence, or each sample of an open batch.
    Size calls = 1;
    std::optional<AttentionParts> attention;

    StoredWeights weights;
    /// With integer sums, each is one number.
    Quantisation ofInput, ofOutput;

    /// Whether the file has it in float32, and a PrecisionChoice has lowered it. With I8, the input is quantised for it
    /// by these ranges of its channels.
    bool isLowered = false;
    std::vector<float> inputRanges;
    bool isObserved = false;
    /// Positions in Model::layers of the same layer in other precisions.
    std::vector<std::size_t> variants;

    /// All the values that it needs when it runs.
    std::vector<ValueId> reads() const;
};

/// The layer's operator or, if its rows are open, that operator at a few numbers of rows, ascending. A call takes the
/// first that has as many as it needs, or else the last.
std::vector<Operator> kernelsOf(const Layer& layer);
std::int64_t rowsOf(const Operator& op);

/// Where an image is made, so that a Concat need not copy it: in some of the channels of that Concat's result.
struct Home {
    /// `none` for a result that is no part of another.
    ValueId whole = none;
    std::int64_t firstChannel = 0;
};

struct Model {
    ModelOptions options;
    Graph graph;
    /// In an order in which they can run.
    std::vector<Layer> layers;
    /// For each node, why it is not a layer's anchor; empty if it is one.
    std::vector<std::string> reasons;
    std::vector<std::string> notices;
    /// Some cannot be read, as a notice says.
    bool lacksWeights = false;
    std::map<ValueId, Home> homes;
};

std::vector<ModelInput> inputsOf(const Graph& graph);

/// Its distinct kernels, in the order of their first use.
std::vector<Task> tasksOf(const Model& model);

/// Reads no weights. Throws InputError.
Model loadModel(const std::filesystem::path& path, const ModelOptions& options = {},
                const PrecisionChoice& precisions = {});

/// What a layer of a model that was loaded without a PrecisionChoice can be lowered to. F32 is not among them.
std::vector<Precision> lowerPrecisionsOf(const Graph& graph, const Layer& layer);

/// The layer's constants with everything folded in, in the order and the layout of constantsOf(layer.op).
/// This is where weights are read. Throws InputError, naming the tensor and its file.
std::vector<std::vector<float>> foldedConstants(const Graph& graph, const Layer& layer);

/// One of those constants, for a layer that has a slopeNode.
std::vector<float> slopesOf(const Graph& graph, const Layer& layer);

/// The layer of a Conv, a MatMul or a recurrence alone. Throws NotKnown with the reason why it has none.
Layer bareLayer(const NodeView& view, NodeId id);

} // namespace tw::graph
