#include "engine/compiler/graph/passes.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/narrow_operands.h"
#include "engine/compiler/graph/patterns.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <limits>

namespace tw::graph {
namespace {

/// Takes the node that reads a layer's output into the layer, if its epilogue can do that node's work.
class Absorber {
public:
    Absorber(Layer& layer, const NodeView& view, NodeId id)
        : layer_(layer), epilogue_(layer.op.epilogue), format_(layer.op.format), view_(view), id_(id),
          shape_(*view.graph.values[layer.output].shape), channels_(outputOf(layer.op).shape.back()),
          channelAxis_(std::holds_alternative<Conv2d>(layer.op.shape) ? 1 : std::ssize(shape_) - 1) {}

    bool absorb() {
        const std::string& op = view_.node.op;
        const Value& result = view_.graph.values[view_.node.outputs.front()];
        if (!result.whyUnknown.empty()) {
            return false;
        }
        if (result.type != ElementType::F32 || format_.y != ElementType::F32) {
            return view_.node.input(0) == layer_.output && absorbChangeOfType(result.type);
        }
        // Exporters fold the rows into one axis for a Gemm, and unfold them before the activation.
        if (op == "Reshape" && std::holds_alternative<Dense>(layer_.op.shape)) {
            return !shape_.empty() && shape_.back() == channels_ && !result.shape->empty() &&
                   result.shape->back() == channels_;
        }
        if (result.shape != shape_) {
            return false;
        }
        if (op == "Add" || op == "Sum" || op == "Sub" || op == "Mul" || op == "Div") {
            return view_.node.inputs.size() == 2 && absorbArithmetic();
        }
        if (view_.node.input(0) != layer_.output) {
            return false;
        }
        if (op == "BatchNormalization") {
            return isPlainBatchNormalization() && addChannelStep(true, true);
        }
        if (op == "Identity" || op == "Dropout") {
            return !view_.has(2) || view_.scalar(2) == 0;
        }
        return epilogue_.activation == Activation::None && absorbActivation();
    }

private:
    bool absorbChangeOfType(ElementType type) {
        const std::string& op = view_.node.op;
        if (op == "Cast" && format_.y == ElementType::I32 && type == ElementType::F32) {
            format_.y = type;
            // It was the 1 that made the sums integers.
            layer_.ofInput.scale = none;
            return true;
        }
        const bool quantises = op == "QuantizeLinear" && format_.hasIntegerSums() && format_.y == ElementType::F32;
        if (const std::optional<Quantisation> range = quantises ? rangeOfBytes(view_) : std::nullopt) {
            format_.y = type;
            layer_.ofOutput = *range;
            return true;
        }
        return op == "Identity" && type == format_.y;
    }

    /// Dynamic quantisation multiplies the sums by X's scale, which may come multiplied by the weights' scales.
    bool absorbInputScale(ValueId factor) {
        const Graph& graph = view_.graph;
        const auto isOneNumber = [&](ValueId id) {
            return graph.values[id].shape && elementsOf(*graph.values[id].shape) == 1;
        };
        if (!format_.hasIntegerSums() || layer_.ofInput.scale != none || epilogue_ != Epilogue{}) {
            return false;
        }
        const NodeId maker = graph.values[factor].producer;
        for (std::size_t input = 0; maker != none && graph.nodes[maker].op == "Mul" && input < 2; ++input) {
            const Node& product = graph.nodes[maker];
            if (product.reads().size() == 2 && isOneNumber(product.input(input)) &&
                !graph.values[product.input(input)].constant && isPerChannel(graph.values[product.input(1 - input)])) {
                layer_.ofInput.scale = product.input(input);
                layer_.channelSteps.push_back(maker);
                return true;
            }
        }
        layer_.ofInput.scale = isOneNumber(factor) ? factor : none;
        return isOneNumber(factor);
    }

    /// Whether the operand is a constant with one value for each channel, or one for all.
    bool isPerChannel(const Value& operand) const {
        if (!operand.constant || !operand.shape || operand.shape->size() > shape_.size()) {
            return false;
        }
        const Shape& shape = *operand.shape;
        const std::int64_t axis = channelAxis_ - (std::ssize(shape_) - std::ssize(shape));
        return elementsOf(shape) == 1 || (elementsOf(shape) == channels_ && axis >= 0 && shape[axis] == channels_);
    }

    bool isPlainBatchNormalization() const {
        for (const std::size_t input : {1, 2, 3, 4}) {
            if (!view_.value(input).constant || view_.shape(input) != Shape(1, channels_)) {
                return false;
            }
        }
        return channelAxis_ == 1 && shape_[1] == channels_ && view_.integer("training_mode", 0) == 0;
    }

    bool addChannelStep(bool scales, bool shifts) {
        // A shift commutes with adding the residual; a scale does not.
        if (!layer_.lateConstants.empty() || epilogue_.activation != Activation::None ||
            (scales && epilogue_.residual != Residual::None)) {
            return false;
        }
        // A narrow float cannot hold a scaled weight.
        format_.type = scales && !format_.hasIntegerWeights() ? Precision::F32 : format_.type;
        layer_.channelSteps.push_back(id_);
        epilogue_.bias = epilogue_.bias || shifts;
        return true;
    }

    bool absorbArithmetic() {
        const std::string& op = view_.node.op;
        const std::size_t other = view_.node.input(0) == layer_.output ? 1 : 0;
        const bool adds = op == "Add" || op == "Sum";
        const bool shifts = adds || op == "Sub";
        if (isPerChannel(view_.value(other)) && (op != "Div" || other == 1) &&
            addChannelStep(!shifts || (op == "Sub" && other == 0), shifts)) {
            return true;
        }
        if (op == "Mul") {
            return absorbInputScale(view_.node.input(other));
        }
        if (!adds || view_.shape(other) != shape_ || view_.value(other).type != ElementType::F32 ||
            epilogue_.residual != Residual::None) {
            return false;
        }
        epilogue_.residual =
            epilogue_.activation == Activation::None ? Residual::BeforeActivation : Residual::AfterActivation;
        layer_.inputs.push_back(view_.node.input(other));
        return true;
    }

    bool absorbActivation() {
        const std::string& op = view_.node.op;
        if (op == "Relu" || op == "HardSwish") {
            epilogue_.activation = op == "Relu" ? Activation::Relu : Activation::HardSwish;
            return true;
        }
        if (op == "LeakyRelu" || (op == "PRelu" && isPerChannel(view_.value(1)))) {
            epilogue_.activation = Activation::PRelu;
            layer_.slopeNode = id_;
            return true;
        }
        if (op == "Gelu") {
            epilogue_.activation =
                view_.text("approximate", "none") == "tanh" ? Activation::GeluTanh : Activation::Gelu;
            return true;
        }
        if (op == "Swish" && view_.node.attributeOr("alpha", 1.0F) == 1) {
            epilogue_.activation = Activation::Silu;
            return true;
        }
        return op == "Clip" && absorbClip();
    }

    bool absorbClip() {
        // Exporters write the largest float where they mean no bound.
        constexpr double largest = std::numeric_limits<float>::max();
        const auto [low, high] = clipBoundsOf(view_);
        if (!(low <= high) || low >= largest || high <= -largest) {
            return false;
        }
        if (low == 0 && high >= largest) {
            epilogue_.activation = Activation::Relu;
        } else if (low > -largest || high < largest) {
            epilogue_.activation = Activation::Clip;
            epilogue_.clipMin = low > -largest ? static_cast<float>(low) : epilogue_.clipMin;
            epilogue_.clipMax = high < largest ? static_cast<float>(high) : epilogue_.clipMax;
        }
        return true;
    }

    Layer& layer_;
    Epilogue& epilogue_;
    NumberFormat& format_;
    const NodeView& view_;
    NodeId id_;
    const Shape& shape_;
    std::int64_t channels_;
    std::int64_t channelAxis_;
};

/// The convolution with the Pad's work added to its own padding, if the Pad only puts zeros around the image.
std::optional<Conv2d> withPadding(Conv2d conv, const NodeView& pad) {
    const double fill = pad.has(2) ? pad.scalar(2) : pad.node.attributeOr("value", 0.0F);
    const Integers pads = fixedSizes(padsOf(pad));
    const std::size_t rank = pads.size() / 2;
    if (rank < 3 || pad.text("mode", "constant") != "constant" || fill != 0 || elementsOf(pad.shape(0)) == 0 ||
        *std::min_element(pads.begin(), pads.end()) < 0 || pads[0] + pads[1] + pads[rank] + pads[rank + 1] != 0) {
        return std::nullopt;
    }
    for (std::size_t index = 2; index < rank; ++index) {
        ConvAxis& axis = index + 1 == rank ? conv.w : conv.h;
        axis.size = pad.shape(0)[index].fixed();
        axis.padBefore += pads[index];
        axis.padAfter += pads[rank + index];
    }
    try {
        validate({conv});
    } catch (const InputError&) {
        return std::nullopt;
    }
    return conv;
}

std::string whyNotTunable(const Graph& graph, const Node& node) {
    if (node.op == "If" || node.op == "Loop" || node.op == "Scan") {
        return "control flow: the layers inside it are not tuned";
    }
    if (!isKnownOperator(node)) {
        return concat("unknown operator ", node.op);
    }
    // One that is left unexpanded would have had layers.
    return ruleFor(node) != nullptr ? "not a tunable operator"
                                    : "shape unknown: " + graph.values[node.outputs.front()].whyUnknown;
}

class Fuser {
public:
    explicit Fuser(Model& model)
        : model_(model), graph_(model.graph), uses_(graph_), constants_(graph_, Constants::budgetForShapes),
          around_{graph_, uses_, constants_}, fused_(graph_.nodes.size()) {}

    void run() {
        model_.reasons.resize(graph_.nodes.size());
        findAttentions();
        for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
            if (!fused_[id]) {
                classify(id);
            }
        }
        // Where two layers meet in an Add, the deeper one takes it. In a ResNet that is the block's last
        // convolution and not its shortcut, which makes that layer the same task as in the blocks that follow.
        const std::vector<int> depths = nodeDepths();
        std::sort(model_.layers.begin(), model_.layers.end(), [&](const Layer& a, const Layer& b) {
            return std::pair(-depths[a.anchor], a.anchor) < std::pair(-depths[b.anchor], b.anchor);
        });
        for (Layer& layer : model_.layers) {
            absorbPad(layer);
            noteDequantisation(layer);
            const bool hasEpilogue = !constantsOf(layer.op).empty() && graph_.nodes[layer.anchor].op != recurrenceOp;
            while (hasEpilogue && (absorbNext(layer) || absorbSpelledActivation(layer))) {
            }
        }
        std::sort(model_.layers.begin(), model_.layers.end(),
                  [](const Layer& a, const Layer& b) { return a.nodes.back() < b.nodes.back(); });
    }

private:
    NodeView viewOf(NodeId id) const { return around_.viewOf(id); }

    bool areFree(const std::vector<NodeId>& nodes) const {
        return std::ranges::none_of(nodes, [&](NodeId id) { return fused_[id]; });
    }

    void findAttentions() {
        for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
            const Node& node = graph_.nodes[id];
            std::optional<Layer> layer = node.op == "Softmax" ? attentionAround(around_, id) : std::nullopt;
            if (layer && areFree(layer->nodes)) {
                for (const NodeId part : layer->nodes) {
                    markFused(part, *layer);
                }
                model_.reasons[layer->anchor].clear();
                model_.layers.push_back(std::move(*layer));
            }
        }
    }

    void classify(NodeId id) {
        const Node& node = graph_.nodes[id];
        std::string& reason = model_.reasons[id];
        if (graph_.isFolded(node)) {
            reason = graph_.values[node.outputs.front()].constant ? "folded as a constant" : "folded into the sizes";
        } else if (node.op == "If" && node.inputs.empty()) {
            reason = "replaced by the branch that it always takes";
        } else if (!uses_.isNeeded(node)) {
            reason = "its result is never used";
        } else if (node.op != "Conv" && node.op != "MatMul" && node.op != recurrenceOp) {
            reason = whyNotTunable(graph_, node);
        } else {
            try {
                model_.layers.push_back(bareLayer(viewOf(id), id));
            } catch (const NotKnown& obstacle) {
                reason = obstacle.what();
            }
        }
    }

    /// For each node, the most layers on a way from an input to it.
    std::vector<int> nodeDepths() const {
        std::vector<int> depths(graph_.nodes.size());
        for (std::size_t id = 0; id < depths.size(); ++id) {
            for (const ValueId value : graph_.nodes[id].reads()) {
                const NodeId producer = graph_.values[value].producer;
                depths[id] = std::max(depths[id], producer == none ? 0 : depths[producer]);
            }
            depths[id] += model_.reasons[id].empty() ? 1 : 0;
        }
        return depths;
    }

    void markFused(NodeId id, const Layer& layer) {
        fused_[id] = true;
        model_.reasons[id] = concat("fused into ", describe(graph_.nodes[layer.anchor]));
    }

    void noteDequantisation(const Layer& layer) {
        const ValueId real = graph_.nodes[layer.anchor].input(0);
        if (layer.op.format.hasIntegerSums() && uses_.onlyReader(real) == layer.anchor) {
            markFused(graph_.values[real].producer, layer);
        }
    }

    void absorbPad(Layer& layer) {
        const NodeId id = graph_.values[layer.inputs.front()].producer;
        auto* conv = std::get_if<Conv2d>(&layer.op.shape);
        if (conv == nullptr || id == none || graph_.nodes[id].op != "Pad" || layer.op.format.hasIntegerSums() ||
            uses_.onlyReader(layer.inputs.front()) != layer.anchor) {
            return;
        }
        if (const std::optional<Conv2d> padded = ifKnown([&] { return withPadding(*conv, viewOf(id)); })) {
            *conv = *padded;
            layer.inputs.front() = graph_.nodes[id].input(0);
            layer.nodes.insert(layer.nodes.begin(), id);
            markFused(id, layer);
        }
    }

    bool absorbNext(Layer& layer) {
        const NodeId id = uses_.onlyReader(layer.output);
        if (id == none || fused_[id] || uses_.isNeeded(graph_.nodes[id], 1) ||
            !ifKnown([&] { return Absorber(layer, viewOf(id), id).absorb(); })) {
            return false;
        }
        layer.nodes.push_back(id);
        layer.output = graph_.nodes[id].outputs.front();
        markFused(id, layer);
        return true;
    }

    bool absorbSpelledActivation(Layer& layer) {
        Activation& activation = layer.op.epilogue.activation;
        const auto found = activation == Activation::None && layer.op.format.y == ElementType::F32
                               ? activationAfter(around_, layer.output)
                               : std::nullopt;
        if (!found || !areFree(found->nodes)) {
            return false;
        }
        activation = found->activation;
        for (const NodeId id : found->nodes) {
            layer.nodes.push_back(id);
            markFused(id, layer);
        }
        layer.output = graph_.nodes[layer.nodes.back()].outputs.front();
        return true;
    }

    Model& model_;
    const Graph& graph_;
    Uses uses_;
    Constants constants_;
    Surroundings around_;
    std::vector<bool> fused_;
};

} // namespace

void fuseLayers(Model& model) {
    Fuser(model).run();
}

} // namespace tw::graph
