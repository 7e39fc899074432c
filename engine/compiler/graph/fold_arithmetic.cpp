// Folding of the operators that compute. Integers are exact; all else is computed in float64, and rounded to its type.
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

namespace tw::graph {
namespace {

template <typename N>
N numberAt(const Tensor& tensor, std::size_t index) {
    return std::is_integral_v<N> ? static_cast<N>(tensor.integerAt(index)) : static_cast<N>(tensor.at(index));
}

/// The output, made of elementAt(zero, index). `zero` is a number that holds every value of the operands' type.
template <typename Function>
Tensor computed(const NodeView& view, const Value& output, ElementType operands, const Function& elementAt) {
    Tensor result{{output.type, *output.shape}};
    for (std::size_t index = 0, count = result.elements(); index < count; ++index) {
        if (isFloat(operands) || isFloat(output.type)) {
            append(view, result, elementAt(double{}, index));
        } else if (operands == ElementType::U64) {
            result.appendBits(elementAt(std::uint64_t{}, index));
        } else {
            result.appendBits(static_cast<std::uint64_t>(elementAt(std::int64_t{}, index)));
        }
    }
    return result;
}

ElementType commonTypeOf(const Tensor& a, const Tensor& b) {
    return isFloat(b.type) ? b.type : a.type;
}

/// Integers are added and multiplied without their sign, so that they wrap around.
template <typename N>
using Wrapping = std::conditional_t<std::is_integral_v<N>, std::uint64_t, N>;

template <typename N>
N sumOf(N a, N b) {
    return static_cast<N>(static_cast<Wrapping<N>>(a) + static_cast<Wrapping<N>>(b));
}

template <typename N>
N difference(N a, N b) {
    return static_cast<N>(static_cast<Wrapping<N>>(a) - static_cast<Wrapping<N>>(b));
}

template <typename N>
N product(N a, N b) {
    return static_cast<N>(static_cast<Wrapping<N>>(a) * static_cast<Wrapping<N>>(b));
}

template <typename N>
N quotient(N a, N b) {
    if constexpr (std::is_integral_v<N>) {
        if (b == 0) {
            throw std::domain_error("divides an integer by zero");
        }
        if (std::cmp_equal(b, -1)) {
            return difference(N{}, a); // dividing the least integer would trap
        }
    }
    return a / b;
}

template <typename N>
N rest(N a, N b) {
    return std::is_integral_v<N> ? difference(a, product(quotient(a, b), b)) : static_cast<N>(std::fmod(a, b));
}

/// With the sign of the divisor.
template <typename N>
N flooredRest(N a, N b) {
    const N remainder = rest(a, b);
    return remainder != N{} && (remainder < N{}) != (b < N{}) ? remainder + b : remainder;
}

template <typename N>
N power(N base, N exponent) {
    if constexpr (std::is_integral_v<N>) {
        if (static_cast<std::int64_t>(exponent) < 0) {
            return power<N>(quotient<N>(1, base), exponent % 2 == 0 ? 2 : 1);
        }
        return exponent == 0 ? 1
                             : product<N>(power<N>(product(base, base), exponent / 2), exponent % 2 == 1 ? base : 1);
    } else {
        return std::pow(base, exponent);
    }
}

template <typename N>
using BinaryFunction = N (*)(N, N);

template <typename N>
const auto& binaryFunctions() {
    static const std::map<std::string_view, BinaryFunction<N>> functions = {
        {"Add", sumOf<N>},
        {"And", product<N>},
        {"Div", quotient<N>},
        {"Equal", [](N a, N b) { return N(a == b); }},
        {"FlooredMod", flooredRest<N>},
        {"Greater", [](N a, N b) { return N(a > b); }},
        {"GreaterOrEqual", [](N a, N b) { return N(a >= b); }},
        {"Less", [](N a, N b) { return N(a < b); }},
        {"LessOrEqual", [](N a, N b) { return N(a <= b); }},
        // A NaN in either is passed on.
        {"Max", [](N a, N b) { return std::isnan(static_cast<double>(b)) ? b : std::max(a, b); }},
        {"Min", [](N a, N b) { return std::isnan(static_cast<double>(b)) ? b : std::min(a, b); }},
        {"Mod", rest<N>},
        {"Mul", product<N>},
        {"Or", sumOf<N>},
        {"Pow", power<N>},
        {"Sub", difference<N>},
        {"Sum", sumOf<N>},
        {"Xor", difference<N>},
    };
    return functions;
}

/// An operator on each kind of number.
auto binaryOperator(std::string_view op) {
    const std::tuple functions(binaryFunctions<double>().at(op), binaryFunctions<std::int64_t>().at(op),
                               binaryFunctions<std::uint64_t>().at(op));
    return [functions]<typename N>(N a, N b) { return std::get<BinaryFunction<N>>(functions)(a, b); };
}

const auto& unaryFunctions() {
    static const std::map<std::string_view, double (*)(double)> functions = {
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

Tensor cast(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    if (output.type == ElementType::F32) {
        return tensorOf({}, input.floats()); // by way of float64, an integer would be rounded twice
    }
    return computed(view, output, input.type,
                    [&]<typename N>(N, std::size_t index) { return numberAt<N>(input, index); });
}

Tensor unary(const NodeView& view, const Value& output) {
    const std::string& op = view.node.op;
    const auto function = unaryFunctions().at(op);
    const Tensor& input = view.constant(0);
    // The other results do not depend on an integer's last digits.
    const bool exact = op == "Abs" || op == "Neg" || op == "Relu";
    return computed(view, output, exact ? input.type : ElementType::F64, [&]<typename N>(N zero, std::size_t index) {
        const N x = numberAt<N>(input, index);
        if constexpr (std::is_integral_v<N>) {
            return op == "Neg" || (op == "Abs" && x < zero) ? difference(zero, x) : std::max(x, zero);
        } else {
            return function(x);
        }
    });
}

Tensor combined(const NodeView& view, const Value& output, std::string_view op, const Tensor& a, const Tensor& b) {
    const auto function = binaryOperator(op);
    const Tensor left = stretched(a, *output.shape);
    const Tensor right = stretched(b, *output.shape);
    try {
        return computed(view, output, commonTypeOf(a, b), [&]<typename N>(N, std::size_t index) {
            return function(numberAt<N>(left, index), numberAt<N>(right, index));
        });
    } catch (const std::domain_error& problem) {
        view.notKnown(problem.what());
    }
}

Tensor binary(const NodeView& view, const Value& output) {
    const std::string op = view.node.op == "Mod" && view.integer("fmod", 0) == 0 ? "FlooredMod" : view.node.op;
    Tensor result = view.constant(0);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        result = combined(view, output, op, result, view.constant(input));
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
            result = combined(view, output, input == 1 ? "Max" : "Min", result, bound);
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
    const auto step = binaryOperator(op == "ReduceMax"    ? "Max"
                                     : op == "ReduceMin"  ? "Min"
                                     : op == "ReduceProd" ? "Mul"
                                                          : "Add");
    const bool squares = op == "ReduceL2";
    const bool averages = op == "ReduceMean";
    return computed(view, output, squares || averages ? ElementType::F64 : runs.type,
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
    return computed(view, output, commonTypeOf(left, right), [&]<typename N>(N sum, std::size_t index) {
        const std::size_t row = index / n;
        const std::size_t column = row / m * n + index % n;
        for (std::int64_t step = 0; step < k; ++step) {
            sum = sumOf(sum, product(numberAt<N>(left, row * k + step), numberAt<N>(right, column * k + step)));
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

/// The nearest float of 16 bits that has so many bits of fraction, ties to even.
std::uint64_t narrowedBits(double value, int fractionBits) {
    if (std::isnan(value)) {
        return 0x7fff;
    }
    const int bias = (1 << (14 - fractionBits)) - 1;
    const int exponent = std::clamp(std::ilogb(value), 1 - bias, bias);
    // Its leading one adds to the exponent's bits, and so does a carry from rounding.
    const double digits = std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent));
    const double infinity = (2 * bias + 1) << fractionBits;
    const double magnitude = std::min(((exponent + bias - 1) << fractionBits) + digits, infinity);
    return static_cast<std::uint64_t>(magnitude) | (std::signbit(value) ? 0x8000U : 0U);
}

} // namespace

void append(const NodeView& view, Tensor& tensor, double value) {
    if (tensor.type == ElementType::F16 || tensor.type == ElementType::BF16) {
        tensor.appendBits(narrowedBits(value, tensor.type == ElementType::F16 ? 10 : 7));
    } else if (isFloat(tensor.type)) {
        tensor.appendReal(value);
    } else if (tensor.type == ElementType::Bool) {
        tensor.appendBits(value != 0 ? 1 : 0);
    } else if (!std::isfinite(value)) {
        view.notKnown("gives an integer that is not finite");
    } else if (value < 0) {
        tensor.appendBits(static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -0x1p63))));
    } else {
        const std::uint64_t most =
            std::numeric_limits<std::uint64_t>::max() >> (tensor.type == ElementType::U64 ? 0 : 1);
        tensor.appendBits(value < 0x1p64 ? std::min(static_cast<std::uint64_t>(value), most) : most);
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
