#pragma once

#include "engine/compiler/graph/stored_tensor.h"

#include <map>

namespace tw::graph {

/// An ONNX file without the bytes of its large initializers, so that opening it costs the same whatever they weigh.
struct OnnxFile {
    /// A serialised ModelProto.
    std::string message;
    /// Where the bytes that were left out are, by the initializer's position.
    std::map<int, FilePlace> weights;
};

/// Throws InputError.
OnnxFile readOnnxFile(const std::filesystem::path& path);

/// Throws the InputError for a file that is no ONNX model, saying what it is instead where its first bytes tell.
[[noreturn]] void refuseAsNoModel(const std::filesystem::path& path);

} // namespace tw::graph
