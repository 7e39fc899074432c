#pragma once

#include "engine/compiler/graph/layer.h"
#include "engine/compiler/program/formula.h"

#include <map>
#include <vector>

namespace tw::network {

/// What the nodes that come later want of a value.
struct Demand {
    bool needed = false;
    /// One step will read it, so its formula can become a part of that step's.
    bool fusable = false;
    /// It is on its way to a convolution.
    bool channelsLast = false;
    /// It is one of the model's outputs.
    bool rowMajor = false;
};

/// Which nodes run, and who reads their results.
struct Usage {
    explicit Usage(const Model& model);

    /// The nodes that need code, in order. A layer's last node stands for all of it.
    std::vector<NodeId> running;
    /// Positions in Model::layers, by that last node.
    std::map<NodeId, std::size_t> layerAt;
    /// For each value.
    std::vector<Demand> demands;
    const std::map<ValueId, Home>& homes;
};

} // namespace tw::network
