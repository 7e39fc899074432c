#pragma once

#include <onnx/onnx_pb.h>

namespace tw::graph {

/// Puts its body in the place of each call of a function that the model defines. False if that does not end.
bool inlineFunctions(onnx::ModelProto& model);

} // namespace tw::graph
