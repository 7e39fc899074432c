#pragma once

#include "engine/compiler/graph/graph.h"
#include "engine/compiler/program/formula.h"

// What ONNX's elementwise operators compute.
namespace tw::network {

using UnaryFormula = Formula (*)(const Formula&, const Node&);
using BinaryFormula = Formula (*)(const Formula&, const Formula&, const Node&);

const std::map<std::string_view, UnaryFormula>& unaryFormulas();
/// One that takes more operands is applied from the left.
const std::map<std::string_view, BinaryFormula>& binaryFormulas();

} // namespace tw::network
