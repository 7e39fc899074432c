// Folds a layer's channel steps into its weights and its bias.
#include "engine/compiler/graph/layer.h"
#include "engine/compiler/graph/precisions.h"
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

/// A constant's values with a row for each channel, as a kernel takes them. One number stands for all.
std::vector<float> byChannel(const Tensor& tensor, std::int64_t channels, std::int64_t length, bool depthFirst) {
    std::vector<float> given = tensor.floats();
    if (given.size() == 1 || !depthFirst) {
        given.resize(channels * length, given.front());
        return given;
    }
    std::vector<float> rows(given.size());
    // A cache line of each row at a time.
    constexpr std::int64_t band = 16;
    for (std::int64_t first = 0; first < channels; first += band) {
        for (std::int64_t k = 0; k < length; ++k) {
            for (std::int64_t n = first; n < std::min(first + band, channels); ++n) {
                rows[n * length + k] = given[k * channels + n];
            }
        }
    }
    return rows;
}

std::vector<Affine> channelsOf(const Graph& graph, const Layer& layer, Constants& constants) {
    const Node& anchor = graph.nodes[layer.anchor];
    std::vector<Affine> channels(outputOf(layer.op).shape.back());
    for (std::size_t channel = 0; anchor.op == "Conv" && anchor.input(2) != none && channel < channels.size();
         ++channel) {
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
    return channels;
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
    const StoredWeights& stored = layer.weights;
    const std::int64_t terms = termsOf(layer.op);
    const auto read = [&](ValueId id, std::int64_t length, float offset) {
        std::vector<float> values = byChannel(id == none ? tensorOf({}, std::vector{0.0F}) : constants.get(id),
                                              outputOf(layer.op).shape.back(), length, stored.depthFirst);
        std::ranges::transform(values, values.begin(), [&](float value) { return value - offset; });
        return values;
    };
    std::map<std::string, std::vector<float>> named;
    named["W"] = read(stored.values, terms, stored.offset);
    const std::vector<Affine> channels = channelsOf(graph, layer, constants);
    named["bias"] = transformed(channels, [](const Affine& channel) { return static_cast<float>(channel.shift); });
    named["slope"] = layer.slopeNode != none ? slopesOf(graph, layer) : std::vector<float>();
    const bool hasScales = stored.quantisation.scale != none;
    if (hasScales) {
        const std::int64_t blocks = layer.op.format.block == 0 ? 1 : (terms - 1) / layer.op.format.block + 1;
        named["scales"] = read(stored.quantisation.scale, blocks, 0);
        named["zeros"] = read(stored.quantisation.zero, blocks, stored.offset);
    }
    std::vector<float>& scaled = named[hasScales ? "scales" : "W"];
    const std::size_t perChannel = scaled.size() / channels.size();
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        for (float& value : std::span(scaled).subspan(channel * perChannel, perChannel)) {
            value = static_cast<float>(value * channels[channel].scale);
        }
    }
    if (layer.isLowered && layer.op.format.hasIntegerWeights()) {
        named["scales"] = quantiseWeights(layer, named["W"]);
    }
    return transformed(constantsOf(layer.op),
                       [&](const TensorInfo& constant) { return std::move(named.at(constant.name)); });
}

} // namespace tw::graph
