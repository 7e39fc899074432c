// Operators that compute each element from the same element of their inputs. They add no step: they extend a formula.
#include "engine/base/text.h"
#include "engine/compiler/program/element_formulas.h"
#include "engine/compiler/program/lowering_rules.h"

#include <cmath>
#include <utility>

namespace tw::network {
namespace {

/// An input that is broadcast is computed first, and not again for each element that it is stretched to.
Formula operandAt(Lowering& lowering, std::size_t index) {
    const Shape& shape = lowering.outputShape();
    const Shape& own = lowering.node().shape(index);
    if (!lowering.node().stretchesTo(own, shape)) {
        lowering.node().conflict(concat("cannot stretch ", textOf(own), " to ", textOf(shape)));
    }
    const Operand operand = lowering.input(index);
    const bool stretched = elementsOf(own).most() < elementsOf(shape).most() && !operand.isLight();
    return stretched ? lowering.storedInput(index) : operand.formula;
}

void setFormula(Lowering& lowering, const Formula& formula) {
    lowering.setOutput({formula, lowering.outputShape()});
}

void unary(Lowering& lowering) {
    const Node& node = lowering.node().node;
    setFormula(lowering, unaryFormulas().at(node.op)(lowering.input(0).formula, node));
}

void binary(Lowering& lowering) {
    const Node& node = lowering.node().node;
    Formula result = operandAt(lowering, 0);
    for (std::size_t index = 1; index < node.inputs.size(); ++index) {
        const Formula sofar = lowering.bounded({result, lowering.outputShape()}).formula;
        const Formula operand = operandAt(lowering, index);
        const bool dividesIntegers = (node.op == "Div" || node.op == "Mod") && !isFloat(operand.type());
        if (dividesIntegers && operand.term()->bits == 0) {
            lowering.require({operand, lowering.node().shape(index)});
        }
        result = binaryFormulas().at(node.op)(sofar, operand, node);
    }
    setFormula(lowering, node.op == "Mean" ? result / static_cast<double>(node.inputs.size()) : result);
}

void where(Lowering& lowering) {
    const Formula condition = operandAt(lowering, 0);
    const Formula chosen = operandAt(lowering, 1);
    setFormula(lowering, select(condition, chosen, operandAt(lowering, 2)));
}

/// The bounds are attributes up to opset 10, and then inputs.
void clip(Lowering& lowering) {
    const NodeView view = lowering.node();
    Formula x = lowering.input(0).formula;
    for (const auto& [input, attribute] : {std::pair(1, "min"), {2, "max"}}) {
        if (const auto* given = view.node.attribute<float>(attribute); given != nullptr || view.has(input)) {
            const Formula bound = view.has(input) ? scalarInput(lowering, input) : *given;
            x = input == 1 ? atLeast(x, bound) : atMost(x, bound);
        }
    }
    setFormula(lowering, x);
}

/// An output takes its type as it is set.
void identity(Lowering& lowering) {
    lowering.setOutput(lowering.input(0));
}

void dropout(Lowering& lowering) {
    if (lowering.node().has(2) && lowering.node().scalar(2) != 0) {
        throw Unsupported("is in training mode");
    }
    identity(lowering);
    lowering.setOutput({1, lowering.outputShape()}, 1);
}

/// A batch normalisation's factor and addend, if its parameters are constants.
std::pair<Formula, Formula> foldedNormalization(Lowering& lowering, const Shape& shape, double epsilon) {
    std::vector<float> scales;
    std::vector<float> shifts;
    for (std::size_t index = 0; std::cmp_less(index, elementsOf(shape).fixed()); ++index) {
        const auto parameter = [&](std::size_t input) { return lowering.constantInput(input).at(index); };
        const double scale = parameter(1) / std::sqrt(parameter(4) + epsilon);
        scales.push_back(static_cast<float>(scale));
        shifts.push_back(static_cast<float>(parameter(2) - parameter(3) * scale));
    }
    const View factor = lowering.constant(scales, shape);
    return {factor, lowering.constant(shifts, shape)};
}

void batchNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    if (view.integer("training_mode", 0) != 0) {
        throw Unsupported("is in training mode");
    }
    // With spatial=0, which opset 7 has, there can be parameters for each position too.
    const Shape& input = view.shape(0, 1);
    Shape shape(input.begin() + 1, input.end());
    if (!shape.empty() && (view.integer("spatial", 1) != 0 || elementsOf(view.shape(1)) == shape.front())) {
        std::fill(shape.begin() + 1, shape.end(), 1);
    }
    // Folding has no need to be fast, and must not read what it has not computed yet.
    bool constant = !view.value(0).constant;
    for (const std::size_t index : {1, 2, 3, 4}) {
        view.require(elementsOf(view.shape(index)) == elementsOf(shape),
                     "does not have its parameters for each channel");
        constant = constant && view.value(index).constant;
    }
    const float epsilon = view.node.attributeOr("epsilon", 1e-5F);
    const Formula x = lowering.input(0).formula;
    if (constant) {
        const auto [scale, shift] = foldedNormalization(lowering, shape, epsilon);
        setFormula(lowering, multiplyAdd(x, scale, shift));
        return;
    }
    std::vector<Formula> parameters;
    for (const std::size_t index : {1, 2, 3, 4}) {
        parameters.push_back(withShape(lowering, lowering.input(index), shape).formula);
    }
    const View scale = lowering.stored({parameters[0] / squareRoot(parameters[3] + epsilon), shape});
    setFormula(lowering, multiplyAdd(x - parameters[2], scale, parameters[1]));
}

} // namespace

Formula scalarInput(Lowering& lowering, std::size_t index) {
    lowering.node().require(elementsOf(lowering.node().shape(index)) == 1, "gets a list where it needs one number");
    return withShape(lowering, lowering.input(index), {}).formula;
}

std::optional<Formula> activationNamed(const std::string& name, const Formula& x) {
    const auto found = unaryFormulas().find(name);
    return found == unaryFormulas().end() ? std::nullopt : std::optional(found->second(x, Node()));
}

LoweringRules elementwiseRules() {
    LoweringRules rules = {
        {"BatchNormalization", batchNormalization}, {"Clip", clip}, {"Dropout", dropout}, {"Where", where}};
    addRule(rules, identity, {"Cast", "CastLike", "Identity"});
    for (const auto& [op, formula] : unaryFormulas()) {
        rules.emplace(op, unary);
    }
    for (const auto& [op, formula] : binaryFormulas()) {
        rules.emplace(op, binary);
    }
    return rules;
}

bool isElementwise(const Node& node) {
    static const LoweringRules rules = elementwiseRules();
    return rules.contains(node.op) || node.op == "QuantizeLinear" || node.op == "DequantizeLinear";
}

} // namespace tw::network
