#include "engine/compiler/graph/uses.h"

#include "engine/compiler/graph/constants.h"

#include <algorithm>

namespace tw::graph {

Uses::Uses(const Graph& graph) : readers_(graph.values.size()) {
    for (const ValueId output : graph.outputs) {
        readers_[output].push_back(none);
    }
    for (auto id = static_cast<NodeId>(graph.nodes.size()); id-- > 0;) {
        const Node& node = graph.nodes[id];
        if (isNeeded(node) && !graph.isFolded(node)) {
            for (const ValueId value : valuesReadBy(node)) {
                readers_[value].push_back(id);
            }
        }
    }
}

bool Uses::isNeeded(const Node& node, std::size_t firstOutput) const {
    return std::any_of(node.outputs.begin() + firstOutput, node.outputs.end(),
                       [this](ValueId value) { return value != none && !readers_[value].empty(); });
}

} // namespace tw::graph
