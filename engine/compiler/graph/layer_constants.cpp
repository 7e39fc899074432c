// Folds a layer's channel steps into its weights and its bias.
#include "engine/compiler/graph/layer.h"
#include "engine/compiler/graph/rules.h"

#include <cmath>

namespace tw::graph {
namespace {

/// What is done to one channel's sum of products.
struct Affine {
    double scale = 1, shift = 0;

    void multiply(double factor) {
        scale *= factor;
        shift *= factor;
    }
};

double ofChannel(const Tensor& tensor, std::size_t channel) {
    return tensor.at(tensor.size() == 1 ? 0 : channel);
}

void applyBatchNormalization(const Node& node, Constants& constants, std::vector<Affine>& channels) {
    const double epsilon = node.attributeOr("epsilon", 1e-5F);
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const auto operand = [&](std::size_t input) { return constants.get(node.input(input)).at(channel); };
        channels[channel].shift -= operand(3);
        channels[channel].multiply(operand(1) / std::sqrt(operand(4) + epsilon));
        channels[channel].shift += operand(2);
    }
}

void applyArithmetic(const Node& node, bool constantFirst, Constants& constants, std::vector<Affine>& channels) {
    const Tensor& operand = constants.get(node.input(constantFirst ? 0 : 1));
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        Affine& affine = channels[channel];
        const double value = ofChannel(operand, channel);
        if (node.op == "Mul" || node.op == "Div") {
            affine.multiply(node.op == "Mul" ? value : 1 / value);
        } else if (node.op == "Sub") {
            affine.shift -= value;
            affine.multiply(constantFirst ? -1 : 1);
        } else {
            affine.shift += value;
        }
    }
}

/// A MatMul's right side is [k,n], and a dense kernel's weights are [n,k].
std::vector<float> denseWeights(const Graph& graph, ValueId right, const Dense& dense, Constants& constants) {
    const Value& value = graph.values[right];
    if (value.producer != none && graph.nodes[value.producer].op == "Transpose") {
        const Node& transpose = graph.nodes[value.producer];
        if (permutationOf(NodeView(graph, transpose, constants)) == Axes{1, 0}) {
            return constants.get(transpose.input(0)).floats();
        }
    }
    const std::vector<float> given = constants.get(right).floats();
    std::vector<float> weights(given.size());
    // A cache line of each row at a time.
    constexpr std::int64_t band = 16;
    for (std::int64_t first = 0; first < dense.n; first += band) {
        for (std::int64_t k = 0; k < dense.k; ++k) {
            for (std::int64_t n = first; n < std::min(first + band, dense.n); ++n) {
                weights[n * dense.k + k] = given[k * dense.n + n];
            }
        }
    }
    return weights;
}

} // namespace

std::vector<float> slopesOf(const Graph& graph, const Layer& layer) {
    Constants constants(graph, Constants::budgetForWeights);
    const Node& node = graph.nodes[layer.slopeNode];
    std::vector<float> slopes(outputOf(layer.op).shape.back(), node.attributeOr("alpha", 0.01F));
    for (std::size_t channel = 0; node.op == "PRelu" && channel < slopes.size(); ++channel) {
        slopes[channel] = static_cast<float>(ofChannel(constants.get(node.input(1)), channel));
    }
    return slopes;
}

std::vector<std::vector<float>> foldedConstants(const Graph& graph, const Layer& layer) {
    if (constantsOf(layer.op).empty()) {
        return {};
    }
    Constants constants(graph, Constants::budgetForWeights);
    const Node& anchor = graph.nodes[layer.anchor];
    const auto* dense = std::get_if<Dense>(&layer.op.shape);
    std::vector<float> weights = dense != nullptr ? denseWeights(graph, anchor.input(1), *dense, constants)
                                                  : constants.get(anchor.input(1)).floats();

    std::vector<Affine> channels(outputOf(layer.op).shape.back());
    for (std::size_t channel = 0; dense == nullptr && anchor.input(2) != none && channel < channels.size(); ++channel) {
        channels[channel].shift = constants.get(anchor.input(2)).at(channel);
    }
    for (const NodeId id : layer.channelSteps) {
        const Node& step = graph.nodes[id];
        if (step.op == "BatchNormalization") {
            applyBatchNormalization(step, constants, channels);
        } else {
            applyArithmetic(step, graph.values[step.input(0)].constant, constants, channels);
        }
    }

    const std::size_t weightsPerChannel = weights.size() / channels.size();
    std::vector<float> bias(channels.size());
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        for (float& weight : std::span(weights).subspan(channel * weightsPerChannel, weightsPerChannel)) {
            weight = static_cast<float>(weight * channels[channel].scale);
        }
        bias[channel] = static_cast<float>(channels[channel].shift);
    }
    std::vector<std::vector<float>> result;
    result.push_back(std::move(weights));
    if (layer.op.epilogue.bias) {
        result.push_back(std::move(bias));
    }
    if (layer.slopeNode != none) {
        result.push_back(slopesOf(graph, layer));
    }
    return result;
}

} // namespace tw::graph
