#pragma once

#include "engine/compiler/graph/graph.h"

namespace tw::graph {

/// The conditions of If nodes, by the name of the node's first output.
using Decisions = std::map<std::string, bool>;

/// The file's nodes and values, with the types and shapes that it declares. Throws InputError.
Graph readOnnx(const std::filesystem::path& path, const Decisions& decisions = {});

/// A file that holds one TensorProto, as the .pb files beside ONNX's test models do. Throws InputError.
Tensor readTensorFile(const std::filesystem::path& path);

} // namespace tw::graph
