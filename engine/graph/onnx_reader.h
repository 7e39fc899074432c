#pragma once

#include "engine/graph/graph.h"

namespace tw::graph {

/// The file's nodes and values, with the types and shapes that it declares. Throws InputError.
Graph readOnnx(const std::filesystem::path& path);

} // namespace tw::graph
