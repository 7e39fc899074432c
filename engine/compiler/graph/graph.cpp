#include "engine/compiler/graph/graph.h"

#include "engine/base/text.h"

namespace tw::graph {

std::vector<ValueId> Node::reads() const {
    std::vector<ValueId> all = inputs;
    all.insert(all.end(), captures.begin(), captures.end());
    std::erase(all, none);
    return all;
}

std::string describe(const Node& node) {
    return concat("node '", node.name, "' (", node.fileOp, ")");
}

void setNodes(Graph& graph, std::vector<Node> nodes) {
    graph.nodes = std::move(nodes);
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
        for (const ValueId output : graph.nodes[id].outputs) {
            if (output != none) {
                graph.values[output].producer = id;
            }
        }
    }
}

} // namespace tw::graph
