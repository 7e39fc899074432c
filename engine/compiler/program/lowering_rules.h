#pragma once

#include "engine/compiler/graph/rules.h"
#include "engine/compiler/program/lowering.h"

#include <map>
#include <string_view>

// How each ONNX operator is computed, both when the model runs and when it is folded. To support another, add it to a
// table here and to docs/reference/models.md.
namespace tw::network {

/// Sets the outputs of the current node, whose shape rule has passed. May throw Unsupported.
using LoweringRule = void (*)(Lowering&);
using LoweringRules = std::map<std::string_view, LoweringRule>;

LoweringRules elementwiseRules();
LoweringRules copyRules();
LoweringRules generatorRules();
LoweringRules indexingRules();
LoweringRules reductionRules();
LoweringRules normalizationRules();
LoweringRules orderingRules();
LoweringRules windowRules();
LoweringRules productRules();
LoweringRules quantisationRules();

/// All of those.
const LoweringRules& loweringRules();

void lowerResize(Lowering& lowering);
void lowerGridSample(Lowering& lowering);

/// `position` is the layer's in Model::layers. A recurrence without a layer has its product in plain loops.
void lowerLayer(Lowering& lowering, const std::vector<Layer>& layers, std::size_t position);
void lowerAttention(Lowering& lowering, const Layer& layer, std::size_t position);
void lowerRecurrence(Lowering& lowering, const Layer* layer, std::size_t position);

bool isElementwise(const Node& node);

// Parts that several rules share.

/// Copies the operand only if no strides can give it that shape.
Operand withShape(Lowering& lowering, const Operand& operand, const Shape& shape);

/// A copy that cannot be avoided goes straight into the layout that the output's readers want, where strides allow.
/// That makes one pass of a channel shuffle or a pixel shuffle between two convolutions.
void setReshapedOutput(Lowering& lowering, const Operand& operand);

/// Writes `fill` around a part of the target, and returns that part. `before` has the padding in front of each axis.
View fillAround(Lowering& lowering, View target, const Shape& part, const Shape& before, const Formula& fill);

/// An input of one element.
Formula scalarInput(Lowering& lowering, std::size_t index);

/// The activation of that name with its default parameters, if there is one.
std::optional<Formula> activationNamed(const std::string& name, const Formula& x);

/// The source's elements at those positions along one axis, which must lie inside it. It is for a LoopNest of their
/// shape.
View elementsAlong(Lowering& lowering, const View& source, std::size_t axis, const Operand& positions);

/// Adds the step that multiplies matrices, which broadcast to the target's batch, in plain loops.
void storeProduct(Lowering& lowering, const View& target, const View& left, const View& right);

/// Gives the call of a layer with integer sums its ranges, and a lowered one its input as bytes.
void addRanges(Lowering& lowering, const Layer& layer, KernelCall& call);

/// Adds an output with the least and the greatest value of each channel of the layer's input.
void observeInput(Lowering& lowering, const Layer& layer, const View& input);

/// With its kernels and rows, and the sizes of a dense.
KernelCall callOf(const Layer& layer, std::size_t position);

} // namespace tw::network
