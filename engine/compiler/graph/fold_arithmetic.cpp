// Folding of the operators that compute. Integers are exact; all else is computed in float64, and rounded to its type.
#include "engine/compiler/graph/integer_arithmetic.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::graph {
namespace {

using Unary = double (*)(double);
using Binary = double (*)(double, double);

const std::map<std::string_view, Unary>& unaryFunctions() {
    static const std::map<std::string_view, Unary> functions = {
        {"Abs", [](double x) { return std::abs(x); }},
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
        {"Sign", [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }},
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
        {"Max", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
        {"Min", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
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

void appendInteger(Tensor& tensor, std::int64_t value) {
    tensor.integers.push_back(wrapped(value, tensor.type));
}

/// An integer type cuts the fraction off.
void append(const NodeView& view, Tensor& tensor, double value) {
    using Limits = std::numeric_limits<std::int64_t>;
    if (isFloat(tensor.type)) {
        appendReal(tensor, value);
    } else if (tensor.type == ElementType::Bool) {
        appendInteger(tensor, value != 0 ? 1 : 0);
    } else if (!std::isfinite(value)) {
        view.notKnown("gives an integer that is not finite");
    } else if (tensor.type == ElementType::U64 && value >= 0x1p63) {
        appendInteger(tensor, value < 0x1p64 ? static_cast<std::int64_t>(static_cast<std::uint64_t>(value)) : -1);
    } else {
        const std::int64_t extreme = value > 0 ? Limits::max() : Limits::min();
        appendInteger(tensor, std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : extreme);
    }
}

/// Appends one of the source's elements, in the tensor's own type.
void appendFrom(const NodeView& view, Tensor& tensor, const Tensor& source, std::size_t index) {
    if (isFloat(source.type) || isFloat(tensor.type)) {
        append(view, tensor, source.at(index));
    } else {
        appendInteger(tensor, source.integers[index]);
    }
}

Tensor emptyResult(const NodeView& view, const Value& output) {
    if (output.type == ElementType::F16 || output.type == ElementType::BF16) {
        view.notKnown("computes in 16-bit floating point");
    }
    return {output.type, *output.shape};
}

Tensor cast(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    Tensor result = emptyResult(view, output);
    if (output.type == ElementType::F32) {
        result.floats = floatsOf(input);
    }
    for (std::size_t index = result.size(); index < input.size(); ++index) {
        appendFrom(view, result, input, index);
    }
    return result;
}

Tensor unary(const NodeView& view, const Value& output) {
    const Unary function = unaryFunctions().at(view.node.op);
    const Tensor& input = view.constant(0);
    const bool ofIntegers = !isFloat(input.type) && !isFloat(output.type);
    const IntegerUnary exact = ofIntegers ? integerUnaryFor(view.node.op, input.type) : nullptr;
    Tensor result = emptyResult(view, output);
    for (std::size_t index = 0; index < input.size(); ++index) {
        if (exact != nullptr) {
            appendInteger(result, exact(input.integers[index]));
        } else {
            append(view, result, function(input.at(index)));
        }
    }
    return result;
}

/// The operator on each pair of elements, of two tensors that have the output's shape.
Tensor combined(const NodeView& view, const Value& output, std::string_view op, const Tensor& left,
                const Tensor& right) {
    const bool floors = op == "Mod" && view.integer("fmod", 0) == 0;
    const Binary function = floors ? flooredRemainder : binaryFunctions().at(op);
    const bool ofIntegers = !isFloat(left.type) && !isFloat(right.type) && !isFloat(output.type);
    const IntegerBinary exact = ofIntegers ? integerBinaryFor(floors ? "FlooredMod" : op, left.type) : nullptr;
    Tensor result = emptyResult(view, output);
    for (std::size_t index = 0; index < left.size(); ++index) {
        if (exact == nullptr) {
            append(view, result, function(left.at(index), right.at(index)));
        } else if (const std::optional<std::int64_t> value = exact(left.integers[index], right.integers[index])) {
            appendInteger(result, *value);
        } else {
            view.notKnown("divides an integer by zero");
        }
    }
    return result;
}

Tensor binary(const NodeView& view, const Value& output) {
    Tensor result = stretched(view.constant(0), *output.shape);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        result = combined(view, output, view.node.op, result, stretched(view.constant(input), *output.shape));
    }
    return result;
}

Tensor where(const NodeView& view, const Value& output) {
    const Tensor condition = stretched(view.constant(0), *output.shape);
    const Tensor chosen = stretched(view.constant(1), *output.shape);
    const Tensor other = stretched(view.constant(2), *output.shape);
    Tensor result{output.type};
    for (std::size_t index = 0; index < condition.size(); ++index) {
        appendFrom(view, result, condition.at(index) != 0 ? chosen : other, index);
    }
    return result;
}

Tensor clip(const NodeView& view, const Value& output) {
    const auto [low, high] = clipBoundsOf(view);
    Tensor result = view.constant(0);
    for (const std::size_t input : {1, 2}) {
        if (view.has(input) || isFloat(result.type)) {
            const Tensor bound = view.has(input)
                                     ? view.constant(input)
                                     : Tensor{.type = ElementType::F64, .doubles = {input == 1 ? low : high}};
            result =
                combined(view, output, input == 1 ? "Max" : "Min", result, strided(bound, {std::ssize(result)}, {0}));
        }
    }
    return result;
}

/// Appends the reduction of `count` elements, from `first` on.
void appendReduced(const NodeView& view, Tensor& result, const Tensor& runs, std::size_t first, std::size_t count) {
    const std::string& op = view.node.op;
    const char* step = op == "ReduceMax" ? "Max" : op == "ReduceMin" ? "Min" : op == "ReduceProd" ? "Mul" : "Add";
    if (!isFloat(runs.type) && op != "ReduceL2" && op != "ReduceMean") {
        const IntegerBinary function = integerBinaryFor(step, runs.type);
        std::int64_t total = runs.integers[first];
        for (std::size_t index = first + 1; index < first + count; ++index) {
            total = function(total, runs.integers[index]).value();
        }
        appendInteger(result, total);
        return;
    }
    const Binary function = binaryFunctions().at(step);
    const bool squares = op == "ReduceL2";
    const auto termAt = [&](std::size_t index) { return runs.at(index) * (squares ? runs.at(index) : 1); };
    double total = termAt(first);
    for (std::size_t index = first + 1; index < first + count; ++index) {
        total = function(total, termAt(index));
    }
    append(view, result, squares ? std::sqrt(total) : op == "ReduceMean" ? total / static_cast<double>(count) : total);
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
    const std::size_t count = runs.size() / elementsOf(*output.shape);
    for (std::size_t first = 0; first < runs.size(); first += count) {
        appendReduced(view, result, runs, first, count);
    }
    return result;
}

double realAt(const Tensor& tensor, std::size_t index) {
    return tensor.at(index);
}

/// Unsigned, so that sums and products wrap around.
std::uint64_t bitsAt(const Tensor& tensor, std::size_t index) {
    return static_cast<std::uint64_t>(tensor.integers[index]);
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
    const auto rowOfSums = [&]<typename Sum>(std::int64_t row, Sum (*elementOf)(const Tensor&, std::size_t)) {
        std::vector<Sum> sums(n);
        for (std::int64_t step = 0; step < k; ++step) {
            const Sum factor = elementOf(left, row * k + step);
            for (std::int64_t column = 0; column < n; ++column) {
                sums[column] += factor * elementOf(right, (row / m * k + step) * n + column);
            }
        }
        return sums;
    };
    for (std::int64_t row = 0; row < elementsOf(*output.shape) / n; ++row) {
        if (isFloat(left.type) || isFloat(right.type)) {
            for (const double sum : rowOfSums(row, realAt)) {
                append(view, result, sum);
            }
        } else {
            for (const std::uint64_t sum : rowOfSums(row, bitsAt)) {
                appendInteger(result, static_cast<std::int64_t>(sum));
            }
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
    addRule(rules, cast, {"Cast", "CastLike"});
    addRule(rules, reduction, {"ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"});
    return rules;
}

} // namespace tw::graph
