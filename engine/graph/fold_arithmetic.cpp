// Folding of the operators that compute.
#include "engine/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tw::graph {
namespace {

using Unary = double (*)(double);
using Binary = double (*)(double, double);

const std::map<std::string_view, Unary>& unaryFunctions() {
    static const std::map<std::string_view, Unary> functions = {
        {"Abs", [](double x) { return std::abs(x); }},
        {"Cast", [](double x) { return x; }},
        {"CastLike", [](double x) { return x; }},
        {"Ceil", [](double x) { return std::ceil(x); }},
        {"Cos", [](double x) { return std::cos(x); }},
        {"Erf", [](double x) { return std::erf(x); }},
        {"Exp", [](double x) { return std::exp(x); }},
        {"Floor", [](double x) { return std::floor(x); }},
        {"Log", [](double x) { return std::log(x); }},
        {"Neg", [](double x) { return -x; }},
        {"Not", [](double x) { return x == 0 ? 1.0 : 0.0; }},
        {"Reciprocal", [](double x) { return 1 / x; }},
        {"Relu", [](double x) { return std::max(x, 0.0); }},
        {"Round", [](double x) { return std::nearbyint(x); }},
        {"Sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
        {"Sign", [](double x) { return x == 0 ? 0.0 : std::copysign(1.0, x); }},
        {"Sin", [](double x) { return std::sin(x); }},
        {"Sqrt", [](double x) { return std::sqrt(x); }},
        {"Tanh", [](double x) { return std::tanh(x); }},
    };
    return functions;
}

const std::map<std::string_view, Binary>& binaryFunctions() {
    static const std::map<std::string_view, Binary> functions = {
        {"Add", [](double a, double b) { return a + b; }},
        {"And", [](double a, double b) { return a * b; }},
        {"Div", [](double a, double b) { return a / b; }},
        {"Equal", [](double a, double b) { return a == b ? 1.0 : 0.0; }},
        {"Greater", [](double a, double b) { return a > b ? 1.0 : 0.0; }},
        {"GreaterOrEqual", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
        {"Less", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
        {"LessOrEqual", [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
        {"Max", [](double a, double b) { return std::max(a, b); }},
        {"Min", [](double a, double b) { return std::min(a, b); }},
        {"Mod", [](double a, double b) { return std::fmod(a, b); }},
        {"Mul", [](double a, double b) { return a * b; }},
        {"Or", [](double a, double b) { return a + b; }},
        {"Pow", [](double a, double b) { return std::pow(a, b); }},
        {"Sub", [](double a, double b) { return a - b; }},
        {"Sum", [](double a, double b) { return a + b; }},
        {"Xor", [](double a, double b) { return a - b; }},
    };
    return functions;
}

/// The remainder with the sign of the divisor.
double flooredRemainder(double a, double b) {
    const double remainder = std::fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/// Integers are computed as doubles. Those are exact for every size, and larger integers only ever mean "to the end".
void append(const NodeView& view, Tensor& tensor, double value) {
    if (isFloating(tensor.type)) {
        tensor.floats.push_back(static_cast<float>(value));
    } else if (tensor.type == DataType::Bool) {
        tensor.integers.push_back(value != 0 ? 1 : 0);
    } else if (!std::isfinite(value)) {
        view.notKnown("gives an integer that is not finite");
    } else {
        using Limits = std::numeric_limits<std::int64_t>;
        const std::int64_t extreme = value > 0 ? Limits::max() : Limits::min();
        tensor.integers.push_back(
            wrapped(std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : extreme, tensor.type));
    }
}

Tensor emptyResult(const NodeView& view, const Value& output) {
    if (output.type == DataType::Float16 || output.type == DataType::BFloat16) {
        view.notKnown("computes in 16-bit floating point");
    }
    return {output.type, *output.shape};
}

Tensor unary(const NodeView& view, const Value& output) {
    const Unary function = unaryFunctions().at(view.node.op);
    const Tensor& input = view.constant(0);
    Tensor result = emptyResult(view, output);
    for (std::size_t index = 0; index < input.size(); ++index) {
        append(view, result, function(input.at(index)));
    }
    return result;
}

Tensor binary(const NodeView& view, const Value& output) {
    const bool floors = view.node.op == "Mod" && view.integer("fmod", 0) == 0;
    const Binary function = floors ? flooredRemainder : binaryFunctions().at(view.node.op);
    Tensor left = stretched(view.constant(0), *output.shape);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        const Tensor right = stretched(view.constant(input), *output.shape);
        Tensor result = emptyResult(view, output);
        for (std::size_t index = 0; index < left.size(); ++index) {
            append(view, result, function(left.at(index), right.at(index)));
        }
        left = std::move(result);
    }
    return left;
}

Tensor where(const NodeView& view, const Value& output) {
    const Tensor condition = stretched(view.constant(0), *output.shape);
    const Tensor chosen = stretched(view.constant(1), *output.shape);
    const Tensor other = stretched(view.constant(2), *output.shape);
    Tensor result{output.type};
    for (std::size_t index = 0; index < condition.size(); ++index) {
        append(view, result, (condition.at(index) != 0 ? chosen : other).at(index));
    }
    return result;
}

Tensor clip(const NodeView& view, const Value& output) {
    const auto [low, high] = clipBoundsOf(view);
    const Tensor& input = view.constant(0);
    Tensor result{output.type};
    for (std::size_t index = 0; index < input.size(); ++index) {
        append(view, result, std::min(std::max(input.at(index), low), high));
    }
    return result;
}

double reduce(std::string_view op, const std::vector<double>& values) {
    if (op == "ReduceMax" || op == "ReduceMin") {
        const auto [least, most] = std::minmax_element(values.begin(), values.end());
        return op == "ReduceMax" ? *most : *least;
    }
    if (op == "ReduceProd") {
        return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies<>());
    }
    if (op == "ReduceL2") {
        return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
    }
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    return op == "ReduceMean" ? sum / static_cast<double>(values.size()) : sum;
}

Tensor reduction(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    if (input.size() == 0) {
        view.notKnown("reduces an empty tensor");
    }
    // With the reduced axes moved last, each result comes from one run of elements.
    const std::vector<std::size_t> reduced = reducedAxesOf(view);
    const Integers inputStrides = stridesOf(input.shape);
    Shape shape;
    Integers strides;
    for (const bool last : {false, true}) {
        for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
            if ((std::find(reduced.begin(), reduced.end(), axis) != reduced.end()) == last) {
                shape.push_back(input.shape[axis]);
                strides.push_back(inputStrides[axis]);
            }
        }
    }
    const Tensor runs = strided(input, shape, strides);
    Tensor result = emptyResult(view, output);
    std::vector<double> run(runs.size() / elementsOf(*output.shape));
    for (std::size_t next = 0; next < runs.size();) {
        std::generate(run.begin(), run.end(), [&] { return runs.at(next++); });
        append(view, result, reduce(view.node.op, run));
    }
    return result;
}

Tensor matrixProduct(const NodeView& view, const Value& output) {
    const Shape& leftShape = view.shape(0);
    const Shape& rightShape = view.shape(1);
    const std::int64_t k = leftShape.back();
    const std::int64_t m = leftShape.size() > 1 ? leftShape[leftShape.size() - 2] : 1;
    const std::int64_t n = rightShape.size() > 1 ? rightShape.back() : 1;
    const auto batchOf = [&](Tensor matrices, std::int64_t rows, std::int64_t columns) {
        Shape shape = *output.shape;
        shape.resize(shape.size() - (leftShape.size() > 1 ? 1 : 0) - (rightShape.size() > 1 ? 1 : 0));
        shape.insert(shape.end(), {rows, columns});
        matrices.shape = matrices.shape.size() > 1 ? matrices.shape : Shape{rows, columns};
        return stretched(matrices, shape);
    };
    const Tensor left = batchOf(view.constant(0), m, k);
    const Tensor right = batchOf(view.constant(1), k, n);
    Tensor result = emptyResult(view, output);
    for (std::int64_t row = 0; row < elementsOf(*output.shape) / n; ++row) {
        std::vector<double> sums(n);
        for (std::int64_t step = 0; step < k; ++step) {
            const double factor = left.at(row * k + step);
            for (std::int64_t column = 0; column < n; ++column) {
                sums[column] += factor * right.at((row / m * k + step) * n + column);
            }
        }
        for (const double sum : sums) {
            append(view, result, sum);
        }
    }
    return result;
}

Tensor dequantize(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    const auto parameter = [&](std::size_t index) {
        const Tensor& values = view.constant(index);
        Integers strides(input.shape.size());
        if (values.size() != 1) {
            const std::size_t axis = view.axis(view.integer("axis", 1), strides.size());
            if (values.shape != Shape{input.shape[axis]}) {
                view.notKnown("is quantised in blocks");
            }
            strides[axis] = 1;
        }
        return strided(values, input.shape, strides);
    };
    const Tensor scale = parameter(1);
    const std::optional<Tensor> zero = view.has(2) ? std::optional(parameter(2)) : std::nullopt;
    Tensor result = emptyResult(view, output);
    for (std::size_t index = 0; index < input.size(); ++index) {
        append(view, result, (input.at(index) - (zero ? zero->at(index) : 0)) * scale.at(index));
    }
    return result;
}

} // namespace

std::pair<double, double> clipBoundsOf(const NodeView& clip) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return {clip.has(1) ? clip.scalar(1) : clip.node.attributeOr("min", -infinity),
            clip.has(2) ? clip.scalar(2) : clip.node.attributeOr("max", infinity)};
}

FoldRules arithmeticFolds() {
    FoldRules rules = {{"Clip", clip}, {"DequantizeLinear", dequantize}, {"MatMul", matrixProduct}, {"Where", where}};
    for (const auto& [op, function] : unaryFunctions()) {
        rules.emplace(op, unary);
    }
    for (const auto& [op, function] : binaryFunctions()) {
        rules.emplace(op, binary);
    }
    addRule(rules, reduction, {"ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"});
    return rules;
}

} // namespace tw::graph
