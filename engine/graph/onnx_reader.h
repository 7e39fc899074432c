#pragma once

#include "engine/graph/graph.h"

namespace tw::graph {

/// The conditions of If nodes, by the name of the node's first output.
using Decisions = std::map<std::string, bool>;

/// The file's nodes and values, with the types and shapes that it declares. Throws InputError.
Graph readOnnx(const std::filesystem::path& path, const Decisions& decisions = {});

} // namespace tw::graph
