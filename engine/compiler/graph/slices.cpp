#include "engine/compiler/graph/passes.h"

#include "engine/compiler/graph/uses.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace tw::graph {
namespace {

class SlicePlacer {
public:
    explicit SlicePlacer(Model& model) : model_(model), graph_(model.graph), homes_(model.homes) {
        for (const Layer& layer : model.layers) {
            if (takesSlices(layer)) {
                convolved_.insert(layer.output);
            }
        }
    }

    void run() {
        const Uses uses(graph_);
        for (const Node& node : graph_.nodes) {
            if (node.op == "Concat" && uses.isNeeded(node) && !graph_.isFolded(node) && worksOnChannels(node)) {
                placeParts(node);
            }
        }
        for (Layer& layer : model_.layers) {
            const bool readsSlice = std::ranges::any_of(layer.inputs, [&](ValueId id) { return isSlice(id); });
            layer.op.onSlices = takesSlices(layer) && (readsSlice || homes_.contains(layer.output));
        }
    }

private:
    static bool takesSlices(const Layer& layer) { return canTakeSlices(layer.op) && layer.calls == 1; }

    bool isImage(ValueId id) const {
        if (id == none) {
            return false;
        }
        const Value& value = graph_.values[id];
        return value.whyUnknown.empty() && value.type == ElementType::F32 && value.shape && value.shape->size() > 2 &&
               isFixed(*value.shape) && elementsOf(*value.shape) != 0;
    }

    /// Whether its images differ in their channels, and in nothing else.
    bool worksOnChannels(const Node& node) const {
        if (!isImage(node.input(0)) || !isImage(node.outputs.front())) {
            return false;
        }
        Shape shape = *graph_.values[node.input(0)].shape;
        const Size channels = std::exchange(shape[1], channelsOf(node.outputs.front()));
        return channels != shape[1] && shape == graph_.values[node.outputs.front()].shape;
    }

    std::int64_t channelsOf(ValueId id) const { return graph_.values[id].shape.value()[1].fixed(); }

    bool comesFrom(ValueId id, std::initializer_list<std::string_view> ops) const {
        const NodeId producer = graph_.values[id].producer;
        return producer != none && std::ranges::count(ops, graph_.nodes[producer].op) > 0;
    }
    const Node& producerOf(ValueId id) const { return graph_.nodes[graph_.values[id].producer]; }

    bool hasChannelsLast(ValueId id) const { return convolved_.contains(id) || homes_.contains(id); }

    bool isSlice(ValueId id) const {
        if (comesFrom(id, {"Slice", "Split"})) {
            return worksOnChannels(producerOf(id)) && hasChannelsLast(producerOf(id).input(0));
        }
        return homes_.contains(id) && homes_.at(id).whole != none;
    }

    /// The image that the parts start with: the first, or what a Split has cut into the first few.
    ValueId leadingImage(std::span<const ValueId> parts) const {
        if (comesFrom(parts.front(), {"Split"})) {
            const Node& split = producerOf(parts.front());
            if (worksOnChannels(split) && std::ranges::mismatch(split.outputs, parts).in1 == split.outputs.end()) {
                return split.input(0);
            }
        }
        return parts.front();
    }

    void placeParts(const Node& concat) {
        if (!std::ranges::all_of(concat.inputs, [&](ValueId id) { return isImage(id); })) {
            return;
        }
        std::map<ValueId, Home> placed;
        std::int64_t channel = 0;
        for (std::size_t index = 0; index < concat.inputs.size(); ++index) {
            const ValueId image = leadingImage(std::span(concat.inputs).subspan(index));
            const bool canMove = hasChannelsLast(image) || comesFrom(image, {"MaxPool", "Resize", "Upsample"});
            if (canMove && !isSlice(image)) {
                placed.emplace(image, Home{concat.outputs.front(), channel});
            }
            channel += channelsOf(concat.inputs[index]);
        }
        if (std::ranges::any_of(placed, [&](const auto& part) { return hasChannelsLast(part.first); })) {
            placed.emplace(concat.outputs.front(), Home());
            placed.merge(homes_);
            homes_ = std::move(placed);
        }
    }

    Model& model_;
    const Graph& graph_;
    std::map<ValueId, Home>& homes_;
    /// The outputs of the layers that can work on slices.
    std::set<ValueId> convolved_;
};

} // namespace

void placeSlices(Model& model) {
    // The precisions of one layer share its tensors, and integer kernels take no slices.
    if (std::ranges::none_of(model.layers,
                             [](const Layer& layer) { return layer.isObserved || !layer.variants.empty(); })) {
        SlicePlacer(model).run();
    }
}

} // namespace tw::graph
