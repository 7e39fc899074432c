// Shapes of the operators that compute: elementwise ones, reductions, products and recurrent layers.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>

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

Shapes dynamicQuantize(const NodeView& view) {
    return {view.shape(0), Shape(), Shape()};
}

Shape reduced(const NodeView& view, const Axes& axes) {
    Shape shape = view.shape(0);
    for (const std::size_t axis : axes) {
        shape[axis] = view.integer("keepdims", 1) != 0 ? 1 : -1;
    }
    std::erase(shape, -1);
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
    const Integers count = view.has(1) ? view.integers(1) : Integers{view.integer("k", -1)};
    view.require(count.size() == 1, "needs one number for k");
    shape[view.axisOr(-1)] = count.front();
    return {shape, shape};
}

Shapes matMul(const NodeView& view) {
    const Shape& left = view.shape(0, 1);
    const Shape& right = view.shape(view.node.op == "QLinearMatMul" ? 3 : 1, 1);
    if (left.back() != right[right.size() == 1 ? 0 : right.size() - 2]) {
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

/// The sizes of an Einsum's letters and of its ellipsis.
struct EinsumSizes {
    std::map<char, Shape> byLabel;
    std::map<char, int> uses;

    void add(const NodeView& view, const std::string& labels, const Shape& shape) {
        const std::ptrdiff_t dots = std::count(labels.begin(), labels.end(), '.');
        const std::ptrdiff_t spare = std::ssize(shape) - (std::ssize(labels) - dots);
        view.require(dots == 1 ? spare >= 0 : dots == 0 && spare == 0, "has an equation that does not fit its inputs");
        auto next = shape.begin();
        for (const char label : labels) {
            const auto end = next + (label == '.' ? spare : 1);
            byLabel[label] = view.broadcast(byLabel[label], Shape(next, end));
            ++uses[label];
            next = end;
        }
    }
};

Shapes einsum(const NodeView& view) {
    std::string equation = view.text("equation", "");
    std::erase_if(equation, [](char letter) { return letter == ' ' || letter == '-'; });
    equation.erase(std::unique(equation.begin(), equation.end(), [](char a, char b) { return a == '.' && b == '.'; }),
                   equation.end());
    const std::vector<std::string> sides = split(equation, '>');
    const std::vector<std::string> terms = split(sides.front(), ',');
    EinsumSizes sizes;
    for (std::size_t input = 0; input < terms.size(); ++input) {
        sizes.add(view, terms[input], view.shape(input));
    }
    std::string result = sides.size() > 1 ? sides.back() : "";
    for (const auto& [label, uses] : sizes.uses) {
        if (sides.size() == 1 && (label == '.' || uses == 1)) {
            result += label;
        }
    }
    Shape shape;
    for (const char label : result) {
        shape.insert(shape.end(), sizes.byLabel[label].begin(), sizes.byLabel[label].end());
    }
    return {shape};
}

Shapes attention(const NodeView& view) {
    Shape shape = view.shape(0, 3);
    shape.back() = view.shape(2, 3).back();
    if (shape.size() == 3) {
        const auto heads = [&](const char* name) { return view.within(name, view.integer(name, 0), 1, 1 << 20); };
        shape.back() = shape.back() / heads("kv_num_heads") * heads("q_num_heads");
    }
    return {shape};
}

Shapes recurrent(const NodeView& view) {
    const Shape& input = view.shape(0, 3);
    const std::int64_t directions = view.shape(2, 3).front();
    const std::int64_t hidden = view.shape(2).back();
    if (view.integer("layout", 0) != 0) {
        const Shape state = {input[0], directions, hidden};
        return {{input[0], input[1], directions, hidden}, state, state};
    }
    const Shape state = {directions, input[1], hidden};
    return {{input[0], directions, input[1], hidden}, state, state};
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

OperatorRules arithmeticRules() {
    OperatorRules rules = {{"Attention", {attention}},
                           {"BatchNormalization", {batchNormalization}},
                           {"Dropout", {dropout}},
                           {"DynamicQuantizeLinear", {dynamicQuantize}},
                           {"Einsum", {einsum}},
                           {"LayerNormalization", {layerNormalization}},
                           {"TopK", {topK}}};
    addRule(rules, {likeInput},
            {"Abs",  "Acos",       "Acosh", "Asin",  "Asinh", "Atan",  "Atanh", "BitwiseNot", "Ceil",  "Cos",
             "Cosh", "Erf",        "Exp",   "Expm1", "Floor", "IsInf", "IsNaN", "Log",        "Log1p", "Neg",
             "Not",  "Reciprocal", "Round", "Sign",  "Sin",   "Sinh",  "Sqrt",  "Tan",        "Tanh"});
    addRule(rules, {likeInput},
            {"Celu", "Clip", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "PRelu", "Relu", "Selu",
             "Shrink", "Sigmoid", "Softplus", "Softsign", "Swish", "ThresholdedRelu"});
    addRule(rules, {likeInput},
            {"GroupNormalization", "Hardmax", "InstanceNormalization", "LRN", "LogSoftmax", "LpNormalization",
             "MeanVarianceNormalization", "RMSNormalization", "Softmax"});
    addRule(rules, {likeInput},
            {"Bernoulli", "Cast", "CastLike", "CumProd", "CumSum", "DequantizeLinear", "EyeLike", "QuantizeLinear",
             "RandomNormalLike", "RandomUniformLike", "ReverseSequence", "RotaryEmbedding", "Scatter",
             "ScatterElements", "TensorScatter", "Trilu"});
    addRule(rules, {broadcastInputs}, {"Add", "Div", "Max", "Mean", "Min", "Mod", "Mul", "Pow", "Sub", "Sum", "Where"});
    addRule(rules, {broadcastInputs},
            {"And", "BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Equal", "Greater", "GreaterOrEqual", "Less",
             "LessOrEqual", "Or", "Xor"});
    addRule(rules, {reduction},
            {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
             "ReduceProd", "ReduceSum", "ReduceSumSquare"});
    addRule(rules, {positionOfExtreme}, {"ArgMax", "ArgMin"});
    addRule(rules, {matMul}, {"MatMul", "MatMulInteger", "QLinearMatMul"});
    addRule(rules, {recurrent}, {"GRU", "LSTM", "RNN"});
    addRule(rules, {dataDependent}, {"Compress", "NonMaxSuppression", "NonZero", "Unique"});
    addRule(rules, {controlFlow}, {"If", "Loop", "Scan"});
    for (auto& [op, rule] : rules) {
        rule.fold = arithmeticFoldOf(op);
    }
    return rules;
}

} // namespace tw::graph
