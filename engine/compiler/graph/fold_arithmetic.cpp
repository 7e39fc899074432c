// Folding of the operators that compute. Integers are exact; all else is computed in float64, and rounded to its type.
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace tw::graph {
namespace {

/// Holds every signed and unsigned integer of 64 bits. Results wrap around when they are stored.
using Exact = __int128_t;

template <typename Number>
Number numberAt(const Tensor& tensor, std::size_t index) {
    if constexpr (std::is_same_v<Number, double>) {
        return tensor.at(index);
    } else {
        const std::int64_t bits = tensor.integerAt(index);
        return tensor.type == ElementType::U64 ? Exact{static_cast<std::uint64_t>(bits)} : Exact{bits};
    }
}

/// The output, made of elementAt(zero, index). `zero` is Exact if the output holds integers and `exact` is set.
template <typename Function>
Tensor computed(const NodeView& view, const Value& output, bool exact, const Function& elementAt) {
    Tensor result{{output.type, *output.shape}};
    for (std::size_t index = 0, count = result.elements(); index < count; ++index) {
        if (exact && !isFloat(output.type)) {
            result.appendBits(static_cast<std::uint64_t>(elementAt(Exact{}, index)));
        } else {
            append(view, result, elementAt(double{}, index));
        }
    }
    return result;
}

double product(double a, double b) {
    return a * b;
}

Exact product(Exact a, Exact b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

double quotient(double a, double b) {
    return a / b;
}

Exact quotient(Exact a, Exact b) {
    return b != 0 ? a / b : throw std::domain_error("divides an integer by zero");
}

double rest(double a, double b) {
    return std::fmod(a, b);
}

Exact rest(Exact a, Exact b) {
    return a - quotient(a, b) * b;
}

double power(double base, double exponent) {
    return std::pow(base, exponent);
}

Exact power(Exact base, Exact exponent) {
    if (exponent < 0) {
        return power(quotient(1, base), -exponent);
    }
    return exponent == 0 ? 1 : product(power(product(base, base), exponent / 2), exponent % 2 == 1 ? base : 1);
}

/// With the sign of the divisor.
template <typename Number>
Number flooredRest(Number a, Number b) {
    const Number remainder = rest(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

template <typename N>
const auto& binaryFunctions() {
    static const std::map<std::string_view, N (*)(N, N)> functions = {
        {"Add", [](N a, N b) { return a + b; }},
        {"And", product},
        {"Div", quotient},
        {"Equal", [](N a, N b) { return N(a == b); }},
        {"Greater", [](N a, N b) { return N(a > b); }},
        {"GreaterOrEqual", [](N a, N b) { return N(a >= b); }},
        {"Less", [](N a, N b) { return N(a < b); }},
        {"LessOrEqual", [](N a, N b) { return N(a <= b); }},
        // A NaN in either is passed on.
        {"Max", [](N a, N b) { return std::isnan(static_cast<double>(b)) ? b : std::max(a, b); }},
        {"Min", [](N a, N b) { return std::isnan(static_cast<double>(b)) ? b : std::min(a, b); }},
        {"Mod", rest},
        {"Mul", product},
        {"Or", [](N a, N b) { return a + b; }},
        {"Pow", power},
        {"Sub", [](N a, N b) { return a - b; }},
        {"Sum", [](N a, N b) { return a + b; }},
        {"Xor", [](N a, N b) { return a - b; }},
    };
    return functions;
}

/// An operator on either kind of number.
struct Binary {
    explicit Binary(std::string_view op)
        : real(binaryFunctions<double>().at(op)), exact(binaryFunctions<Exact>().at(op)) {}

    double operator()(double a, double b) const { return real(a, b); }
    Exact operator()(Exact a, Exact b) const { return exact(a, b); }

    double (*real)(double, double);
    Exact (*exact)(Exact, Exact);
};

struct Unary {
    double (*real)(double);
    /// Null where the result does not depend on an integer's last digits.
    Exact (*exact)(Exact) = nullptr;

    double operator()(double x) const { return real(x); }
    Exact operator()(Exact x) const { return exact(x); }
};

const std::map<std::string_view, Unary>& unaryFunctions() {
    static const std::map<std::string_view, Unary> functions = {
        {"Abs", {[](double x) { return std::abs(x); }, [](Exact x) { return std::max(x, -x); }}},
        {"Ceil", {[](double x) { return std::ceil(x); }}},
        {"Cos", {[](double x) { return std::cos(x); }}},
        {"Erf", {[](double x) { return std::erf(x); }}},
        {"Exp", {[](double x) { return std::exp(x); }}},
        {"Floor", {[](double x) { return std::floor(x); }}},
        {"Log", {[](double x) { return std::log(x); }}},
        {"Neg", {[](double x) { return -x; }, [](Exact x) { return -x; }}},
        {"Not", {[](double x) { return x == 0 ? 1.0 : 0.0; }}},
        {"Reciprocal", {[](double x) { return 1 / x; }}},
        {"Relu", {[](double x) { return std::max(x, 0.0); }, [](Exact x) { return std::max(x, Exact{}); }}},
        {"Round", {[](double x) { return std::nearbyint(x); }}},
        {"Sigmoid", {[](double x) { return 1 / (1 + std::exp(-x)); }}},
        {"Sign", {[](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }}},
        {"Sin", {[](double x) { return std::sin(x); }}},
        {"Sqrt", {[](double x) { return std::sqrt(x); }}},
        {"Tanh", {[](double x) { return std::tanh(x); }}},
    };
    return functions;
}

Tensor cast(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    if (output.type == ElementType::F32) {
        return tensorOf({}, input.floats()); // by way of float64, an integer would be rounded twice
    }
    return computed(view, output, !isFloat(input.type),
                    [&]<typename N>(N, std::size_t index) { return numberAt<N>(input, index); });
}

Tensor unary(const NodeView& view, const Value& output) {
    const Unary function = unaryFunctions().at(view.node.op);
    const Tensor& input = view.constant(0);
    return computed(view, output, !isFloat(input.type) && function.exact != nullptr,
                    [&]<typename N>(N, std::size_t index) { return function(numberAt<N>(input, index)); });
}

Tensor combined(const NodeView& view, const Value& output, const Binary& function, const Tensor& a, const Tensor& b) {
    const Tensor left = stretched(a, *output.shape);
    const Tensor right = stretched(b, *output.shape);
    try {
        return computed(view, output, !isFloat(a.type) && !isFloat(b.type), [&]<typename N>(N, std::size_t index) {
            return function(numberAt<N>(left, index), numberAt<N>(right, index));
        });
    } catch (const std::domain_error& problem) {
        view.notKnown(problem.what());
    }
}

Tensor binary(const NodeView& view, const Value& output) {
    Binary function(view.node.op);
    if (view.node.op == "Mod" && view.integer("fmod", 0) == 0) {
        function.real = flooredRest;
        function.exact = flooredRest;
    }
    Tensor result = view.constant(0);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        result = combined(view, output, function, result, view.constant(input));
    }
    return result;
}

Tensor where(const NodeView& view, const Value& output) {
    const Tensor condition = stretched(view.constant(0), *output.shape);
    const Tensor chosen = stretched(view.constant(1), *output.shape);
    const Tensor other = stretched(view.constant(2), *output.shape);
    view.require(chosen.type == other.type, "chooses between tensors of different types");
    const std::size_t width = bytesOf(chosen.type);
    Tensor result{{chosen.type}};
    for (std::size_t index = 0; index < condition.size(); ++index) {
        result.bytes.append((condition.at(index) != 0 ? chosen : other).bytes, index * width, width);
    }
    return result;
}

Tensor clip(const NodeView& view, const Value& output) {
    const auto [low, high] = clipBoundsOf(view);
    Tensor result = view.constant(0);
    for (const std::size_t input : {1, 2}) {
        if (view.has(input) || isFloat(result.type)) {
            const Tensor bound = view.has(input) ? gathered(view.constant(input), {})
                                                 : tensorOf({ElementType::F64}, std::vector{input == 1 ? low : high});
            result = combined(view, output, Binary(input == 1 ? "Max" : "Min"), result, bound);
        }
    }
    return result;
}

Tensor foldReduction(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    if (input.size() == 0) {
        view.notKnown("reduces an empty tensor");
    }
    // With the reduced axes moved last, each result comes from one run of elements.
    const Axes reduced = reducedAxesOf(view);
    Axes order = rowMajor(input.shape.size());
    std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(std::ranges::count(reduced, axis), axis); });
    const Tensor runs = gathered(input, transposed(viewOf(input.shape), order));
    const std::size_t count = runs.size() / elementsOf(*output.shape);
    const std::string& op = view.node.op;
    const Binary step(op == "ReduceMax" ? "Max" : op == "ReduceMin" ? "Min" : op == "ReduceProd" ? "Mul" : "Add");
    const bool squares = op == "ReduceL2";
    const bool averages = op == "ReduceMean";
    return computed(view, output, !isFloat(runs.type) && !squares && !averages,
                    [&]<typename N>(N total, std::size_t run) {
                        for (std::size_t index = 0; index < count; ++index) {
                            const N element = numberAt<N>(runs, run * count + index);
                            const N term = squares ? product(element, element) : element;
                            total = index == 0 ? term : step(total, term);
                        }
                        return squares ? N(std::sqrt(static_cast<double>(total))) : averages ? total / N(count) : total;
                    });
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
    const Tensor matrices = batchOf(view.constant(1), k, n);
    // Transposed, so that both operands are read in order.
    const Tensor right = gathered(matrices, transposed(viewOf({elementsOf(*output.shape) / (m * n), k, n}), {0, 2, 1}));
    return computed(view, output, !isFloat(left.type) && !isFloat(right.type),
                    [&]<typename N>(N sum, std::size_t index) {
                        const std::size_t row = index / n;
                        const std::size_t column = row / m * n + index % n;
                        for (std::int64_t step = 0; step < k; ++step) {
                            sum += product(numberAt<N>(left, row * k + step), numberAt<N>(right, column * k + step));
                        }
                        return sum;
                    });
}

Tensor dequantize(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    const auto parameter = [&](std::size_t index) {
        const Tensor& values = view.constant(index);
        Integers strides(input.shape.size());
        if (values.size() != 1) {
            const std::size_t axis = view.axisOr(1);
            if (values.shape != Shape{input.shape[axis]}) {
                view.notKnown("is quantised in blocks");
            }
            strides[axis] = 1;
        }
        return gathered(values, {0, input.shape, strides});
    };
    const Tensor scale = parameter(1);
    const std::optional<Tensor> zero = view.has(2) ? std::optional(parameter(2)) : std::nullopt;
    Tensor result{{output.type}};
    for (std::size_t index = 0; index < input.size(); ++index) {
        append(view, result, (input.at(index) - (zero ? zero->at(index) : 0)) * scale.at(index));
    }
    return result;
}

} // namespace

void append(const NodeView& view, Tensor& tensor, double value) {
    if (tensor.type == ElementType::F16 || tensor.type == ElementType::BF16) {
        view.notKnown("computes in 16-bit floating point");
    }
    if (isFloat(tensor.type)) {
        tensor.appendReal(value);
    } else if (tensor.type == ElementType::Bool) {
        tensor.appendBits(value != 0 ? 1 : 0);
    } else if (std::isfinite(value)) {
        const Exact most = (Exact{1} << (tensor.type == ElementType::U64 ? 64 : 63)) - 1;
        const auto whole = static_cast<Exact>(std::clamp(value, -0x1p63, 0x1p64));
        tensor.appendBits(static_cast<std::uint64_t>(std::min(whole, most)));
    } else {
        view.notKnown("gives an integer that is not finite");
    }
}

std::pair<double, double> clipBoundsOf(const NodeView& clip) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return {clip.has(1) ? clip.scalar(1) : clip.node.attributeOr("min", -infinity),
            clip.has(2) ? clip.scalar(2) : clip.node.attributeOr("max", infinity)};
}

FoldRule arithmeticFoldOf(std::string_view op) {
    std::map<std::string_view, FoldRule> rules = {
        {"Clip", clip}, {"DequantizeLinear", dequantize}, {"MatMul", matrixProduct}, {"Where", where}};
    addRule(rules, cast, {"Cast", "CastLike"});
    addRule(rules, foldReduction, {"ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"});
    return unaryFunctions().contains(op) ? unary : binaryFunctions<double>().contains(op) ? binary : rules[op];
}

} // namespace tw::graph
