// Shapes of the operators that compute: elementwise ones, reductions, products and recurrent layers.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <limits>

namespace tw::graph {
namespace {

Shapes likeInput(const NodeView& view) {
    return {view.shape(0)};
}

Shapes broadcastInputs(const NodeView& view) {
    Shape shape = view.shape(0);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        shape = view.broadcast(shape, view.shape(input));
    }
    return {shape};
}

Shapes dropout(const NodeView& view) {
    return {view.shape(0), view.shape(0)};
}

Shapes batchNormalization(const NodeView& view) {
    return {view.shape(0), view.shape(3), view.shape(4)};
}

Shapes layerNormalization(const NodeView& view) {
    Shape statistics = view.shape(0);
    std::fill(statistics.begin() + view.axisOr(-1), statistics.end(), 1);
    return {view.shape(0), statistics, statistics};
}

Shape reduced(const NodeView& view, const Axes& axes) {
    Shape shape = view.shape(0);
    for (const std::size_t axis : axes) {
        shape[axis] = view.integer("keepdims", 1) != 0 ? 1 : -1;
    }
    std::erase(shape, Size(-1));
    return shape;
}

Shapes reduction(const NodeView& view) {
    return {reduced(view, reducedAxesOf(view))};
}

Shapes positionOfExtreme(const NodeView& view) {
    return {reduced(view, {view.axisOr(0)})};
}

Shapes topK(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape count = view.has(1) ? view.sizes(1) : Shape(1, view.integer("k", -1));
    view.require(count.size() == 1, "needs one number for k");
    view.require(view.isAtLeast(shape[view.axisOr(-1)], count.front()), "asks for more elements than its input has");
    shape[view.axisOr(-1)] = count.front();
    return {shape, shape};
}

Shapes matMul(const NodeView& view) {
    const Shape& left = view.shape(0, 1);
    const Shape& right = view.shape(1, 1);
    if (!view.agree(left.back(), right[right.size() == 1 ? 0 : right.size() - 2])) {
        view.conflict(concat("cannot multiply ", textOf(left), " by ", textOf(right)));
    }
    const auto batchOf = [](const Shape& shape) {
        return Shape(shape.begin(), shape.end() - std::min<std::ptrdiff_t>(2, std::ssize(shape)));
    };
    Shape shape = view.broadcast(batchOf(left), batchOf(right));
    if (left.size() > 1) {
        shape.push_back(left[left.size() - 2]);
    }
    if (right.size() > 1) {
        shape.push_back(right.back());
    }
    return {shape};
}

Shapes recurrence(const NodeView& view) {
    const Shape& projected = view.shape(0, 3);
    const Size& hidden = view.shape(1, 2).front();
    return {{projected[0], projected[1], hidden}, {projected[1], hidden}, {projected[1], hidden}};
}

Shapes dataDependent(const NodeView& view) {
    view.notKnown("gives a shape that depends on the data");
}

Shapes controlFlow(const NodeView& view) {
    view.notKnown("runs a subgraph");
}

} // namespace

Axes reducedAxesOf(const NodeView& reduction) {
    std::optional<Integers> axes = reduction.list("axes", 1);
    if (!axes || axes->empty()) {
        axes = reduction.integer("noop_with_empty_axes", 0) != 0 ? std::optional(Integers()) : std::nullopt;
    }
    return reduction.axes(axes, reduction.shape(0).size());
}

std::pair<double, double> clipBoundsOf(const NodeView& clip) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return {clip.has(1) ? clip.scalar(1) : clip.node.attributeOr("min", -infinity),
            clip.has(2) ? clip.scalar(2) : clip.node.attributeOr("max", infinity)};
}

ShapeRules arithmeticRules() {
    ShapeRules rules = {{"BatchNormalization", batchNormalization}, {"Dropout", dropout},       {"MatMul", matMul},
                        {"LayerNormalization", layerNormalization}, {recurrenceOp, recurrence}, {"TopK", topK}};
    addRule(rules, likeInput,
            {"Abs",  "Acos",       "Acosh", "Asin",  "Asinh", "Atan",  "Atanh", "BitwiseNot", "Ceil",  "Cos",
             "Cosh", "Erf",        "Exp",   "Expm1", "Floor", "IsInf", "IsNaN", "Log",        "Log1p", "Neg",
             "Not",  "Reciprocal", "Round", "Sign",  "Sin",   "Sinh",  "Sqrt",  "Tan",        "Tanh"});
    addRule(rules, likeInput,
            {"Celu", "Clip", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "PRelu", "Relu", "Selu",
             "Shrink", "Sigmoid", "Softplus", "Softsign", "Swish", "ThresholdedRelu"});
    addRule(rules, likeInput,
            {"GroupNormalization", "Hardmax", "InstanceNormalization", "LRN", "LogSoftmax", "LpNormalization",
             "MeanVarianceNormalization", "RMSNormalization", "Softmax"});
    addRule(rules, likeInput,
            {"Bernoulli", "Cast", "CastLike", "CumProd", "CumSum", "DequantizeLinear", "EyeLike", "QuantizeLinear",
             "RandomNormalLike", "RandomUniformLike", "ReverseSequence", "Scatter", "ScatterElements", "TensorScatter",
             "Trilu"});
    addRule(rules, broadcastInputs, {"Add", "Div", "Max", "Mean", "Min", "Mod", "Mul", "Pow", "Sub", "Sum", "Where"});
    addRule(rules, broadcastInputs,
            {"And", "BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Equal", "Greater", "GreaterOrEqual", "Less",
             "LessOrEqual", "Or", "Xor"});
    addRule(rules, reduction,
            {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
             "ReduceProd", "ReduceSum", "ReduceSumSquare"});
    addRule(rules, positionOfExtreme, {"ArgMax", "ArgMin"});
    addRule(rules, dataDependent, {"Compress", "NonMaxSuppression", "NonZero", "Unique"});
    addRule(rules, controlFlow, {"If", "Loop", "Scan"});
    return rules;
}

} // namespace tw::graph
