#pragma once

#include "engine/graph/rules.h"
#include "engine/network/lowering.h"

#include <map>
#include <optional>
#include <string_view>
#include <vector>

// How each ONNX operator is computed. To support another, add it to one of these tables and to docs/whole-model.md.
namespace tw::network {

/// Sets the outputs of the current node, whose shape rule has passed. May throw Unsupported.
using LoweringRule = void (*)(Lowering&);
using LoweringRules = std::map<std::string_view, LoweringRule>;

LoweringRules elementwiseRules();
LoweringRules movementRules();
LoweringRules reductionRules();
LoweringRules windowRules();
void lowerResize(Lowering& lowering);
void lowerLayer(Lowering& lowering, const graph::Layer& layer, std::size_t position);

bool isElementwise(const graph::Node& node);

// Parts that several rules share.

/// Copies the operand only if no strides can give it that shape.
Operand withShape(Lowering& lowering, const Operand& operand, const Shape& shape);

/// Writes the operand into the target, and `fill` around it. `before` has the padding in front of each axis.
void storePadded(Lowering& lowering, View target, const Operand& operand, const Integers& before, const Formula& fill);

/// Which positions along one axis of a source each output position is made from, and with what weights.
struct Taps {
    std::size_t axis = 0;
    /// For each output.
    std::int64_t count = 1;
    /// By output and then by tap. Without weights, all are 1.
    Integers positions;
    std::vector<float> weights;
};

/// The nest that reduces the source's elements under each of the target's. Axes without taps map one to one.
LoopNest overTaps(Lowering& lowering, const View& target, View source, const std::vector<Taps>& taps,
                  Reduction reduction = Reduction::Sum);

/// Throws Unsupported for more taps than a table should hold.
void requireFewTaps(std::int64_t outputs, double tapsOfEach);

} // namespace tw::network
