// Operators that compute each element from the same element of their inputs. They add no step: they extend a formula.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace tw::network {
namespace {

using Unary = Formula (*)(const Formula&, const Node&);
using Binary = Formula (*)(const Formula&, const Formula&);

Formula hardSigmoid(const Formula& x, float slope, float shift) {
    return atMost(atLeast(multiplyAdd(x, slope, shift), 0), 1);
}

Formula elu(const Formula& x, float alpha, float scale = 1) {
    return ifLess(x, 0, alpha * (exponential(x * scale) - 1), x);
}

Formula celu(const Formula& x, const Node& node) {
    const float alpha = node.attributeOr("alpha", 1.0F);
    return elu(x, alpha, 1 / alpha);
}

Formula selu(const Formula& x, const Node& node) {
    return node.attributeOr("gamma", 1.05070102F) * elu(x, node.attributeOr("alpha", 1.67326319F));
}

Formula gelu(const Formula& x, const Node& node) {
    if (node.attributeOr<std::string>("approximate", "none") == "tanh") {
        constexpr float scale = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
        return x * sigmoid(x * multiplyAdd(x * x, 0.044715F * scale, scale));
    }
    return x * multiplyAdd(errorFunction(x * (1 / std::numbers::sqrt2_v<float>)), 0.5F, 0.5F);
}

Formula roundedDown(const Formula& x) {
    const Formula nearest = rounded(x);
    return ifLess(x, nearest, nearest - 1, nearest);
}

const std::map<std::string_view, Unary>& unaryFormulas() {
    using X = const Formula&;
    using N = const Node&;
    static const std::map<std::string_view, Unary> formulas = {
        {"Abs", [](X x, N) { return absolute(x); }},
        {"Ceil", [](X x, N) { return -roundedDown(-x); }},
        {"Celu", celu},
        {"Elu", [](X x, N node) { return elu(x, node.attributeOr("alpha", 1.0F)); }},
        {"Erf", [](X x, N) { return errorFunction(x); }},
        {"Exp", [](X x, N) { return exponential(x); }},
        {"Floor", [](X x, N) { return roundedDown(x); }},
        {"Gelu", gelu},
        {"HardSigmoid",
         [](X x, N node) { return hardSigmoid(x, node.attributeOr("alpha", 0.2F), node.attributeOr("beta", 0.5F)); }},
        {"HardSwish", [](X x, N) { return x * hardSigmoid(x, 1.0F / 6, 0.5F); }},
        {"LeakyRelu", [](X x, N node) { return ifLess(x, 0, x * node.attributeOr("alpha", 0.01F), x); }},
        {"Log", [](X x, N) { return logarithm(x); }},
        {"Mish", [](X x, N) { return x * hyperbolicTangent(softplus(x)); }},
        {"Neg", [](X x, N) { return -x; }},
        {"Reciprocal", [](X x, N) { return 1 / x; }},
        {"Relu", [](X x, N) { return atLeast(x, 0); }},
        {"Round", [](X x, N) { return rounded(x); }},
        {"Selu", selu},
        {"Sigmoid", [](X x, N) { return sigmoid(x); }},
        {"Softplus", [](X x, N) { return softplus(x); }},
        {"Softsign", [](X x, N) { return x / (1 + absolute(x)); }},
        {"Sqrt", [](X x, N) { return squareRoot(x); }},
        {"Swish", [](X x, N node) { return x * sigmoid(x * node.attributeOr("alpha", 1.0F)); }},
        {"Tanh", [](X x, N) { return hyperbolicTangent(x); }},
        {"ThresholdedRelu", [](X x, N node) { return ifLess(node.attributeOr("alpha", 1.0F), x, x, 0); }},
    };
    return formulas;
}

const std::map<std::string_view, Binary>& binaryFormulas() {
    using X = const Formula&;
    static const std::map<std::string_view, Binary> formulas = {
        {"Add", [](X a, X b) { return a + b; }},
        {"Div", [](X a, X b) { return a / b; }},
        {"Max", atLeast},
        {"Mean", [](X a, X b) { return a + b; }},
        {"Min", atMost},
        {"Mul", [](X a, X b) { return a * b; }},
        {"PRelu", [](X x, X slope) { return ifLess(x, 0, x * slope, x); }},
        {"Pow", power},
        {"Sub", [](X a, X b) { return a - b; }},
        {"Sum", [](X a, X b) { return a + b; }},
    };
    return formulas;
}

/// An input that is broadcast is computed first, and not again for each element that it is stretched to.
Formula operandAt(Lowering& lowering, std::size_t index) {
    const Shape& shape = lowering.outputShape();
    const Shape& own = lowering.node().shape(index);
    if (broadcast(own, shape) != shape) {
        lowering.node().conflict(concat("cannot stretch ", textOf(own), " to ", textOf(shape)));
    }
    const Operand operand = lowering.input(index);
    const bool stretched = elementsOf(own) < elementsOf(shape) && !operand.formula.reads().empty();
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
        result = binaryFormulas().at(node.op)(sofar, operandAt(lowering, index));
    }
    setFormula(lowering, node.op == "Mean" ? result / static_cast<float>(node.inputs.size()) : result);
}

/// The bounds are attributes up to opset 10, and then inputs.
void clip(Lowering& lowering) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const NodeView view = lowering.node();
    const auto bound = [&](std::size_t input, std::string_view attribute, float otherwise) {
        if (!view.has(input)) {
            return Formula(view.node.attributeOr(attribute, otherwise));
        }
        view.require(elementsOf(view.shape(input)) == 1, "needs one number for each bound");
        return withShape(lowering, lowering.input(input), {}).formula;
    };
    const Formula raised = atLeast(lowering.input(0).formula, bound(1, "min", -infinity));
    setFormula(lowering, atMost(raised, bound(2, "max", infinity)));
}

void identity(Lowering& lowering) {
    lowering.setOutput(lowering.input(0));
}

void dropout(Lowering& lowering) {
    if (lowering.node().has(2) && lowering.node().scalar(2) != 0) {
        throw Unsupported("is in training mode");
    }
    identity(lowering);
}

/// A batch normalisation's factor and addend, if its parameters are constants.
std::pair<Formula, Formula> foldedNormalization(Lowering& lowering, const Shape& shape, double epsilon) {
    std::vector<float> scales;
    std::vector<float> shifts;
    for (std::size_t index = 0; std::cmp_less(index, elementsOf(shape)); ++index) {
        const auto parameter = [&](std::size_t input) { return lowering.constantInput(input).at(index); };
        const double scale = parameter(1) / std::sqrt(parameter(4) + epsilon);
        scales.push_back(static_cast<float>(scale));
        shifts.push_back(static_cast<float>(parameter(2) - parameter(3) * scale));
    }
    const View factor = lowering.constant(std::move(scales), shape);
    return {factor, lowering.constant(std::move(shifts), shape)};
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
    bool constant = true;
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

LoweringRules elementwiseRules() {
    LoweringRules rules = {{"BatchNormalization", batchNormalization}, {"Clip", clip}, {"Dropout", dropout}};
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
    return rules.contains(node.op);
}

} // namespace tw::network
