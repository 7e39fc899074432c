#pragma once

#include "engine/compiler/graph/rules.h"
#include "engine/compiler/program/lowering.h"

#include <map>
#include <string_view>

// How each ONNX operator is computed. To support another, add it to a table here and to docs/reference/models.md.
namespace tw::network {

/// Sets the outputs of the current node, whose shape rule has passed. May throw Unsupported.
using LoweringRule = void (*)(Lowering&);
using LoweringRules = std::map<std::string_view, LoweringRule>;

LoweringRules elementwiseRules();
LoweringRules copyRules();
LoweringRules reductionRules();
LoweringRules windowRules();
void lowerResize(Lowering& lowering);
void lowerLayer(Lowering& lowering, const Layer& layer, std::size_t position);

bool isElementwise(const Node& node);

// Parts that several rules share.

/// Copies the operand only if no strides can give it that shape.
Operand withShape(Lowering& lowering, const Operand& operand, const Shape& shape);

/// Writes `fill` around a part of the target, and returns that part. `before` has the padding in front of each axis.
View fillAround(Lowering& lowering, View target, const Shape& part, const Integers& before, const Formula& fill);

} // namespace tw::network
