#include "engine/compiler/program/usage.h"

#include "engine/compiler/program/lowering_rules.h"

#include <algorithm>
#include <set>

namespace tw::network {
namespace {

bool keepsAxes(const Graph& graph, const Node& node, ValueId input) {
    const std::optional<Shape>& from = graph.values[input].shape;
    const std::optional<Shape>& to = graph.values[node.outputs.front()].shape;
    return from && to && from->size() == to->size() && node.op != "Transpose" && node.op != "Reshape";
}

} // namespace

Usage::Usage(const Model& model) : demands(model.graph.values.size()), homes(model.homes) {
    const Graph& graph = model.graph;
    for (std::size_t index = 0; index < model.layers.size(); ++index) {
        layerAt.emplace(model.layers[index].nodes.back(), index);
    }
    // For each value, the nodes in whose steps it is read. The model's outputs count as one more.
    std::vector<std::set<NodeId>> readIn(graph.values.size());
    const auto addReader = [&](ValueId value, NodeId step, bool channelsLast) {
        readIn[value].insert(step);
        demands[value] = {true, readIn[value].size() == 1, demands[value].channelsLast || channelsLast,
                          readIn[value].contains(none)};
    };
    for (const ValueId output : graph.outputs) {
        addReader(output, none, false);
    }
    for (auto id = static_cast<NodeId>(graph.nodes.size()); id-- > 0;) {
        const Node& node = graph.nodes[id];
        const ValueId result = node.outputs.front();
        const auto isNeeded = [&](ValueId output) { return output != none && demands[output].needed; };
        if (graph.isFolded(node) || std::ranges::none_of(node.outputs, isNeeded)) {
            continue;
        }
        running.push_back(id);
        if (const auto layer = layerAt.find(id); layer != layerAt.end()) {
            const Layer& called = model.layers[layer->second];
            for (const ValueId value : called.reads()) {
                const bool isImage = graph.values[value].shape && graph.values[value].shape->size() > 2;
                addReader(value, id, isImage && std::holds_alternative<Conv2d>(called.op.shape));
            }
            continue;
        }
        const NodeId reader = demands[result].fusable ? *readIn[result].begin() : none;
        const bool joinsReader =
            reader != none && isElementwise(node) && !layerAt.contains(reader) && isElementwise(graph.nodes[reader]);
        for (const ValueId value : valuesReadBy(node)) {
            addReader(value, joinsReader ? reader : id, demands[result].channelsLast && keepsAxes(graph, node, value));
        }
    }
    std::ranges::reverse(running);
}

} // namespace tw::network
