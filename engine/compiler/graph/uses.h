#pragma once

#include "engine/compiler/graph/graph.h"

namespace tw::graph {

/// Who reads each value when the model runs. Nodes that are folded, or whose results nobody needs, do not count.
class Uses {
public:
    explicit Uses(const Graph& graph);

    bool isNeeded(const Node& node, std::size_t firstOutput = 0) const;

    /// A node is listed once for each time that it reads the value. `none` stands for the model's outputs.
    const std::vector<NodeId>& readers(ValueId value) const { return readers_[value]; }

    /// The node that reads the value, if it reads it once and the value is needed nowhere else.
    NodeId onlyReader(ValueId value) const { return readers_[value].size() == 1 ? readers_[value].front() : none; }

private:
    std::vector<std::vector<NodeId>> readers_;
};

} // namespace tw::graph
