#include "engine/compiler/graph/precisions.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/passes.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>

namespace tw::graph {
namespace {

[[noreturn]] void refuseChoice(const Model& model) {
    throw InputError("model_changed", concat("The precisions were chosen for another model than ", model.graph.path,
                                             ", or for other sizes; tune it again."));
}

Layer loweredTo(const Model& model, std::size_t position, Precision precision, const PrecisionChoice& choice) {
    Layer layer = model.layers[position];
    if (precision == layer.op.format.type || precision == Precision::F32) {
        return layer;
    }
    if (std::ranges::count(lowerPrecisionsOf(model.graph, layer), precision) == 0) {
        refuseChoice(model);
    }
    layer.isLowered = true;
    NumberFormat& format = layer.op.format = {precision};
    format.block = precision == Precision::W4 ? 32 : precision == Precision::W8 ? 128 : 0;
    if (precision == Precision::I8) {
        const auto channels = static_cast<std::size_t>(inputsOf(layer.op).front().shape.back());
        if (position >= choice.ranges.size() || choice.ranges[position].size() != 2 * channels) {
            refuseChoice(model);
        }
        layer.inputRanges = choice.ranges[position];
        format.x = ElementType::U8;
        format.rowRanges = std::holds_alternative<Dense>(layer.op.shape);
    }
    return layer;
}

} // namespace

std::vector<Precision> lowerPrecisionsOf(const Graph& graph, const Layer& layer) {
    using enum Precision;
    const auto* conv = std::get_if<Conv2d>(&layer.op.shape);
    if (layer.op.format.type != F32 || constantsOf(layer.op).empty() || !layer.lateConstants.empty() ||
        graph.nodes[layer.anchor].op == recurrenceOp || (conv != nullptr && conv->groups > 1)) {
        return {};
    }
    std::vector<Precision> precisions = conv != nullptr ? std::vector{F16} : std::vector{F16, W8, W4};
    if (termsOf(layer.op) <= mostIntegerTerms) {
        precisions.push_back(I8);
    }
    return precisions;
}

void lowerPrecisions(Model& model, const PrecisionChoice& choice) {
    if (!choice.layers.empty() && choice.layers.size() != model.layers.size()) {
        refuseChoice(model);
    }
    for (Layer& layer : model.layers) {
        layer.isObserved =
            choice.observes && std::ranges::count(lowerPrecisionsOf(model.graph, layer), Precision::I8) > 0;
    }
    for (std::size_t position = 0; position < choice.layers.size(); ++position) {
        std::vector<Layer> variants = transformed(choice.layers[position], [&](Precision precision) {
            return loweredTo(model, position, precision, choice);
        });
        for (std::size_t index = 1; index < variants.size(); ++index) {
            variants.front().variants.push_back(model.layers.size());
            model.layers.push_back(std::move(variants[index]));
        }
        if (!variants.empty()) {
            model.layers[position] = std::move(variants.front());
        }
    }
}

// The square root shares an outlier's cost between the input and the weights.
std::vector<float> smoothingOf(const Layer& layer) {
    const std::size_t channels = layer.inputRanges.size() / 2;
    std::vector<float> sizes(channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const float size = std::max(-layer.inputRanges[channel], layer.inputRanges[channels + channel]);
        sizes[channel] = std::isfinite(size) ? size : 0;
    }
    std::vector<float> alive = sizes;
    std::erase_if(alive, [](float size) { return size <= 0; });
    std::ranges::sort(alive);
    // A channel that was quiet in the samples need not be in later calls, so none is enlarged.
    const float usual = alive.empty() ? 1 : alive[alive.size() / 2];
    return transformed(sizes, [&](float size) { return std::sqrt(std::max(size / usual, 1.0F)); });
}

std::vector<float> quantiseWeights(const Layer& layer, std::vector<float>& weights) {
    const NumberFormat& format = layer.op.format;
    const auto terms = static_cast<std::size_t>(termsOf(layer.op));
    if (format.hasIntegerSums()) {
        const std::vector<float> smoothing = smoothingOf(layer);
        const std::size_t taps = terms / smoothing.size();
        for (std::size_t index = 0; index < weights.size(); ++index) {
            weights[index] *= smoothing[index % terms / taps];
        }
    }
    const std::size_t length = format.block > 0 ? static_cast<std::size_t>(format.block) : terms;
    const float least = format.type == Precision::W4 ? -8 : -128;
    std::vector<float> scales;
    for (std::size_t row = 0; row < weights.size(); row += terms) {
        for (std::size_t first = 0; first < terms; first += length) {
            const std::span block = std::span(weights).subspan(row + first, std::min(length, terms - first));
            // The largest takes the side that has one step more. A NaN or an infinity spoils the scale, as it should.
            const auto size = [](float weight) { return std::isnan(weight) ? HUGE_VALF : std::abs(weight); };
            const float scale = scales.emplace_back(std::ranges::max(block, {}, size) / least);
            for (float& weight : block) {
                weight = std::isnormal(scale) ? std::clamp(std::nearbyint(weight / scale), least, -least - 1) : 0;
            }
        }
    }
    return scales;
}

} // namespace tw::graph
