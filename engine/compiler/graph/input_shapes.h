#pragma once

#include "engine/compiler/graph/graph.h"
#include "engine/compiler/model.h"

namespace tw::graph {

std::vector<ModelInput> inputsOf(const Graph& graph);

/// Gives every input its shape, and returns what it assumed, as notices. Throws InputError.
std::vector<std::string> bindInputs(Graph& graph, const ModelOptions& options);

} // namespace tw::graph
