#include "engine/compiler/graph/narrow_operands.h"

#include "engine/base/error.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>

namespace tw::graph {
namespace {

bool holdsBytes(const Value& value) {
    return value.type == ElementType::U8 || value.type == ElementType::I8;
}

/// Follows the weights back through what only widens or transposes them.
StoredWeights plainSourceOf(const Graph& graph, ValueId id, bool isDense, Constants& constants) {
    StoredWeights weights{.values = id, .depthFirst = isDense};
    for (;;) {
        weights.values = beforeWidening(graph, weights.values);
        const Node* maker = makerOf(graph, weights.values);
        if (!isDense || maker == nullptr || maker->op != "Transpose" ||
            permutationOf({graph, *maker, constants}) != Axes{1, 0}) {
            return weights;
        }
        weights = {.values = maker->input(0), .depthFirst = !weights.depthFirst};
    }
}

/// The steps of the depth that share a scale, or 0 for all. Nothing if a kernel cannot scale the weights so.
std::optional<std::int64_t> blockOf(const NodeView& dequantise, bool isDense, bool depthFirst) {
    const Shape& shape = dequantise.shape(0);
    const std::int64_t block = dequantise.integer("block_size", 0);
    const std::size_t channelAxis = depthFirst ? 1 : 0;
    if (!holdsBytes(dequantise.value(0)) || (isDense && shape.size() != 2) || block < 0 || (block > 0 && !isDense)) {
        return std::nullopt;
    }
    Shape wanted = {shape[channelAxis]};
    if (block > 0) {
        wanted = shape;
        wanted[1 - channelAxis] = (shape[1 - channelAxis] - 1) / block + 1;
    }
    for (const std::size_t input : {1, 2}) {
        if (dequantise.has(input) && elementsOf(dequantise.shape(input)) != 1 &&
            (dequantise.shape(input) != wanted ||
             dequantise.axisOr(1) != (block > 0 ? 1 - channelAxis : channelAxis))) {
            return std::nullopt;
        }
    }
    return block > 0 && block < shape[1 - channelAxis].fixed() ? block : 0;
}

/// MatMulNBits pads its rows to whole blocks, which a Slice undoes.
bool comesFromNibbles(const Graph& graph, ValueId id) {
    const Node* maker = makerOf(graph, id);
    const Value& value = graph.values[maker != nullptr && maker->op == "Slice" ? maker->input(0) : id];
    return value.stored && value.stored->inNibbles;
}

/// Zeros that cannot be read are taken to matter.
bool hasZeros(const StoredWeights& weights, Constants& constants) {
    try {
        const ValueId zero = weights.quantisation.zero;
        const std::vector<float> zeros = zero == none ? std::vector{0.0F} : constants.get(zero).floats();
        return std::ranges::count(zeros, weights.offset) != std::ssize(zeros);
    } catch (const InputError&) {
        return true;
    }
}

} // namespace

const Node* makerOf(const Graph& graph, ValueId id) {
    for (;;) {
        const Value& value = graph.values[id];
        const Node* node = value.producer == none || value.stored ? nullptr : &graph.nodes[value.producer];
        if (node == nullptr || node->op != "Identity" || node->input(0) == none) {
            return node;
        }
        id = node->input(0);
    }
}

ValueId beforeWidening(const Graph& graph, ValueId id) {
    const Node* maker = makerOf(graph, id);
    const bool widens = maker != nullptr && maker->op == "Cast" && graph.values[id].type == ElementType::F32 &&
                        maker->input(0) != none && isNarrowFloat(graph.values[maker->input(0)].type);
    return widens ? maker->input(0) : id;
}

std::optional<Quantisation> rangeOfBytes(const NodeView& view) {
    const bool quantises = view.node.op == "QuantizeLinear";
    const Value& integers = quantises ? view.graph.values[view.node.outputs.front()] : view.value(0);
    const bool isOne = holdsBytes(integers) && elementsOf(view.shape(1)) == 1 &&
                       (!view.has(2) || (elementsOf(view.shape(2)) == 1 && view.value(2).type == integers.type));
    return isOne ? std::optional(Quantisation{view.node.input(1), view.node.input(2)}) : std::nullopt;
}

void findStoredOperands(const NodeView& anchor, Layer& layer) {
    layer.weights.values = anchor.node.input(1);
    if (constantsOf(layer.op).empty() || !layer.lateConstants.empty()) {
        return;
    }
    const Graph& graph = anchor.graph;
    Constants constants(graph, Constants::budgetForWeights);
    const bool isDense = std::holds_alternative<Dense>(layer.op.shape);
    const auto dequantisationOf = [&](ValueId id) {
        const Node* maker = makerOf(graph, id);
        return maker != nullptr && maker->op == "DequantizeLinear" ? std::optional(NodeView(graph, *maker, constants))
                                                                   : std::nullopt;
    };
    NumberFormat& format = layer.op.format;
    StoredWeights& weights = layer.weights = plainSourceOf(graph, anchor.node.input(1), isDense, constants);
    const std::optional<NodeView> ofWeights =
        anchor.node.op == recurrenceOp ? std::nullopt : dequantisationOf(weights.values);
    const std::optional<std::int64_t> block =
        ofWeights ? blockOf(*ofWeights, isDense, weights.depthFirst) : std::nullopt;
    const std::optional<NodeView> ofInput = dequantisationOf(layer.inputs.front());
    const std::optional<Quantisation> range = ofInput ? ifKnown([&] { return rangeOfBytes(*ofInput); }) : std::nullopt;
    const bool sumsIntegers = block == 0 && range && termsOf(layer.op) <= mostIntegerTerms &&
                              (!ofWeights->has(2) || ofWeights->value(2).type == ofWeights->value(0).type);
    if (!sumsIntegers && (!block || !isDense)) {
        const ElementType type = graph.values[weights.values].type;
        format.type = type == ElementType::F16    ? Precision::F16
                      : type == ElementType::BF16 ? Precision::BF16
                                                  : Precision::F32;
        return;
    }
    const Value& values = ofWeights->value(0);
    const bool inNibbles = comesFromNibbles(graph, ofWeights->node.input(0));
    weights.values = ofWeights->node.input(0);
    weights.quantisation = {ofWeights->node.input(1), ofWeights->node.input(2)};
    weights.offset = values.type == ElementType::I8 ? 0 : inNibbles ? 8 : 128;
    format = {
        .type = inNibbles ? Precision::W4 : Precision::W8, .block = *block, .zeros = hasZeros(weights, constants)};
    if (sumsIntegers) {
        format.type = Precision::I8;
        format.x = ofInput->value(0).type;
        format.y = anchor.value(0).type == ElementType::I32 ? ElementType::I32 : ElementType::F32;
        layer.inputs.front() = ofInput->node.input(0);
        layer.ofInput = *range;
    }
}

} // namespace tw::graph
