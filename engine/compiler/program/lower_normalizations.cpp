// Operators that scale each element by statistics of its neighbours: softmax and the normalisations.
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/reducer.h"

namespace tw::network {
namespace {

/// Up to opset 12 it covers all axes from the given one on, which is the second by default.
void softmax(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const bool flattens = view.graph.opset < 13;
    const std::size_t axis = view.axis(view.integer("axis", flattens ? 1 : -1), x.shape.size());
    const Reducer over(lowering, x, flattens ? axesFrom(axis, x.shape.size()) : Axes{axis});
    const Formula shifted = x - over(Reduction::Maximum, x);
    if (view.node.op == "LogSoftmax") {
        lowering.setOutput({shifted - over(Reduction::Sum, exponential(shifted), logarithm), x.shape});
        return;
    }
    const View powers = lowering.stored({exponential(shifted), x.shape});
    lowering.setOutput({powers * over(Reduction::Sum, powers, [](const Formula& sum) { return 1 / sum; }), x.shape});
}

View inverseRootMeanSquare(Lowering& lowering, const Reducer& over, const Formula& x) {
    const float epsilon = lowering.node().node.attributeOr("epsilon", 1e-5F);
    return over(Reduction::Sum, x * x, [&](const Formula& sum) { return 1 / squareRoot(over.meanOf(sum) + epsilon); });
}

struct Moments {
    Moments(Lowering& lowering, const View& x, std::size_t firstAxis) {
        const Reducer over(lowering, x, axesFrom(firstAxis, x.shape.size()));
        mean = over(Reduction::Mean, x);
        // What rounding the mean to float32 has lost. That counts where the mean dwarfs the deviation.
        const View remainder = over(Reduction::Sum, x - mean, [&](const Formula& sum) { return over.meanOf(sum); });
        inverseDeviation = inverseRootMeanSquare(lowering, over, x - mean - remainder);
        standardised = (x - mean - remainder) * inverseDeviation;
    }

    View mean, inverseDeviation;
    Formula standardised = 0;
};

/// An InstanceNormalization has a group for each channel.
void groupNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Shape& shape = view.shape(0, 2);
    const std::int64_t channels = shape[1].fixed();
    const std::int64_t groups = view.within("group count", view.integer("num_groups", channels), 1, channels);
    view.require(channels % groups == 0, "has groups that do not divide its channels");
    const Shape grouped = joined(Shape{shape[0], groups, channels / groups}, {shape.begin() + 2, shape.end()});
    // Before opset 21, a GroupNormalization has its parameters for each group.
    const auto parameter = [&](std::size_t input) {
        const Size count = elementsOf(view.shape(input));
        view.require(count == channels || count == groups, "does not have its parameters for each channel");
        return withShape(lowering, lowering.input(input),
                         joined(Shape{groups, count / groups}, Shape(shape.size() - 2, 1)))
            .formula;
    };
    const Formula scale = parameter(1);
    const Formula shift = parameter(2);
    const View x = lowering.stored(withShape(lowering, lowering.storedInput(0), grouped));
    const Operand result(multiplyAdd(Moments(lowering, x, 2).standardised, scale, shift), grouped);
    setReshapedOutput(lowering, result);
}

Formula stretchedParameter(Lowering& lowering, std::size_t input) {
    const NodeView view = lowering.node();
    view.require(view.stretchesTo(view.shape(input), view.shape(0)), "has parameters of another shape");
    return lowering.input(input).formula;
}

void layerNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const Moments moments(lowering, x, view.axisOr(-1));
    const Formula scaled = moments.standardised * stretchedParameter(lowering, 1);
    lowering.setOutput({view.has(2) ? scaled + stretchedParameter(lowering, 2) : scaled, x.shape});
    lowering.setOutput(moments.mean, 1);
    lowering.setOutput(moments.inverseDeviation, 2);
}

void rmsNormalization(Lowering& lowering) {
    const View x = lowering.storedInput(0);
    const Reducer over(lowering, x, axesFrom(lowering.node().axisOr(-1), x.shape.size()));
    const Formula normal = x * inverseRootMeanSquare(lowering, over, x);
    lowering.setOutput({normal * stretchedParameter(lowering, 1), x.shape});
}

void lpNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const Reducer over(lowering, x, {view.axisOr(-1)});
    const Formula element = x;
    const bool squares = view.within("p", view.integer("p", 2), 1, 2) == 2;
    const View norm = squares ? over(Reduction::Sum, element * element, squareRoot) : over(Reduction::Sum, absolute(x));
    lowering.setOutput({select(equal(norm, 0), 0, element / norm), x.shape});
}

} // namespace

LoweringRules normalizationRules() {
    LoweringRules rules = {{"LayerNormalization", layerNormalization},
                           {"LpNormalization", lpNormalization},
                           {"RMSNormalization", rmsNormalization}};
    addRule(rules, groupNormalization, {"GroupNormalization", "InstanceNormalization"});
    addRule(rules, softmax, {"LogSoftmax", "Softmax"});
    return rules;
}

} // namespace tw::network
