#include "engine/compiler/graph/graph.h"

#include "engine/base/text.h"

#include <algorithm>
#include <set>

namespace tw::graph {

void Value::store(StoredTensor tensor) {
    type = tensor.type;
    shape = shapeOf(tensor.shape);
    constant = true;
    stored = std::move(tensor);
}

ValueId Graph::addValue(std::string name) {
    values.push_back({std::move(name)});
    return static_cast<ValueId>(values.size()) - 1;
}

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

std::optional<std::string> sortNodes(Graph& graph) {
    std::vector<int> waitingFor(graph.nodes.size());
    std::vector<std::vector<NodeId>> followers(graph.nodes.size());
    std::set<NodeId> ready;
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
        for (const ValueId value : graph.nodes[id].reads()) {
            if (const NodeId producer = graph.values[value].producer; producer != none) {
                followers[producer].push_back(id);
                ++waitingFor[id];
            }
        }
        if (waitingFor[id] == 0) {
            ready.insert(id);
        }
    }
    std::vector<Node> sorted;
    while (!ready.empty()) {
        const NodeId id = ready.extract(ready.begin()).value();
        sorted.push_back(std::move(graph.nodes[id]));
        for (const NodeId follower : followers[id]) {
            if (--waitingFor[follower] == 0) {
                ready.insert(follower);
            }
        }
    }
    const auto stuck = std::find_if(waitingFor.begin(), waitingFor.end(), [](int count) { return count > 0; });
    if (stuck != waitingFor.end()) {
        return describe(graph.nodes[stuck - waitingFor.begin()]);
    }
    setNodes(graph, std::move(sorted));
    return std::nullopt;
}

} // namespace tw::graph
