#include "engine/compiler/program/element_formulas.h"

#include "engine/compiler/program/functions.h"

#include <cmath>
#include <numbers>

namespace tw::network {
namespace {

Formula elu(const Formula& x, double alpha, double scale = 1) {
    return ifLess(x, 0, alpha * (exponential(x * scale) - 1), x);
}

Formula celu(const Formula& x, const Node& node) {
    const double alpha = node.attributeOr("alpha", 1.0F);
    return elu(x, alpha, 1 / alpha);
}

Formula selu(const Formula& x, const Node& node) {
    return node.attributeOr("gamma", 1.05070102F) * elu(x, node.attributeOr("alpha", 1.67326319F));
}

Formula shrink(const Formula& x, const Node& node) {
    const float bias = node.attributeOr("bias", 0.0F);
    const float limit = node.attributeOr("lambd", 0.5F);
    const Formula real = isFloat(x.type()) ? x : convert(x, ElementType::F64);
    return ifLess(real, -limit, real + bias, ifLess(limit, real, real - bias, 0));
}

Formula isInfinite(const Formula& x, const Node& node) {
    const auto detects = [&](const char* attribute, double infinity) {
        return equal(x, infinity) & (node.attributeOr<std::int64_t>(attribute, 1) != 0 ? 1 : 0);
    };
    return detects("detect_positive", HUGE_VAL) | detects("detect_negative", -HUGE_VAL);
}

Formula arcTangentOf(const Formula& x) {
    return {Operation::ArcTangent, {x}};
}

/// In two factors, since exp(x) alone overflows first.
Formula hyperbolicCosine(const Formula& x) {
    const Formula root = exponential(absolute(x) * 0.5);
    return multiplyAdd(root, root * 0.5, 0.5 / root / root);
}

/// log(x + sqrt(x * x + shift)), given that argument less 1 in a form that does not cancel.
Formula areaFunction(const Formula& x, const Formula& lessOne) {
    return ifLess(1e9, x, logarithm(x) + std::numbers::ln2, logarithmOfOnePlus(lessOne));
}

Formula areaSine(const Formula& x, const Node& /*node*/) {
    const Formula size = absolute(x);
    return signedLike(x, areaFunction(size, size + x * x / (1 + squareRoot(multiplyAdd(x, x, 1)))));
}

Formula modulo(const Formula& x, const Formula& divisor, const Node& node) {
    return node.attributeOr<std::int64_t>("fmod", 0) != 0 ? Formula(Operation::Remainder, {x, divisor})
                                                          : flooredRemainder(x, divisor);
}

Formula raised(const Formula& x, const Formula& exponent, const Node& /*node*/) {
    if (isFloat(x.type()) || !isFloat(exponent.type())) {
        return power(x, convert(exponent, x.type()));
    }
    // A whole power of an integer is exact.
    return select(equal(rounded(exponent), exponent), power(x, convert(exponent, x.type())),
                  convert(power(x, exponent), x.type()));
}

Formula shifted(const Formula& x, const Formula& bits, const Node& node) {
    return {node.attributeOr<std::string>("direction", "") == "LEFT" ? Operation::ShiftLeft : Operation::ShiftRight,
            {x, bits}};
}

template <Operation operation>
Formula ofOne(const Formula& x, const Node& /*node*/) {
    return {operation, {x}};
}

template <Operation operation>
Formula ofTwo(const Formula& a, const Formula& b, const Node& /*node*/) {
    return {operation, {a, b}};
}

} // namespace

const std::map<std::string_view, UnaryFormula>& unaryFormulas() {
    using X = const Formula&;
    using N = const Node&;
    using enum Operation;
    static const std::map<std::string_view, UnaryFormula> formulas = {
        {"Abs", ofOne<Absolute>},
        {"Acos", [](X x, N) { return 2 * arcTangentOf(squareRoot((1 - x) / (1 + x))); }},
        {"Acosh", [](X x, N) { return areaFunction(x, x - 1 + squareRoot(x - 1) * squareRoot(x + 1)); }},
        {"Asin", [](X x, N) { return arcTangentOf(x / squareRoot((1 - x) * (1 + x))); }},
        {"Asinh", areaSine},
        {"Atan", ofOne<ArcTangent>},
        {"Atanh", [](X x, N) { return (logarithmOfOnePlus(x) - logarithmOfOnePlus(-x)) * 0.5; }},
        {"BitwiseNot", [](X x, N) { return Formula(Xor, {x, -1}); }},
        {"Ceil", [](X x, N) { return -roundedDown(-x); }},
        {"Celu", celu},
        {"Cos", ofOne<Cosine>},
        {"Cosh", [](X x, N) { return hyperbolicCosine(x); }},
        {"Elu", [](X x, N node) { return elu(x, node.attributeOr("alpha", 1.0F)); }},
        {"Erf", ofOne<ErrorFunction>},
        {"Exp", ofOne<Exponential>},
        {"Expm1", [](X x, N) { return exponentialLessOne(x); }},
        {"Floor", [](X x, N) { return roundedDown(x); }},
        {"Gelu", [](X x, N node) { return gelu(x, node.attributeOr<std::string>("approximate", "") == "tanh"); }},
        {"HardSigmoid",
         [](X x, N node) { return hardSigmoid(x, node.attributeOr("alpha", 0.2F), node.attributeOr("beta", 0.5F)); }},
        {"HardSwish", [](X x, N) { return hardSwish(x); }},
        {"IsInf", isInfinite},
        {"IsNaN", [](X x, N) { return isNan(x); }},
        {"LeakyRelu", [](X x, N node) { return ifLess(x, 0, x * node.attributeOr("alpha", 0.01F), x); }},
        {"Log", ofOne<Logarithm>},
        {"Log1p", [](X x, N) { return logarithmOfOnePlus(x); }},
        {"Mish", [](X x, N) { return x * hyperbolicTangent(softplus(x)); }},
        {"Neg", [](X x, N) { return -x; }},
        {"Not", [](X x, N) { return !x; }},
        {"Reciprocal", [](X x, N) { return 1 / x; }},
        {"Relu", [](X x, N) { return atLeast(x, 0); }},
        {"Round", ofOne<Round>},
        {"Selu", selu},
        {"Shrink", shrink},
        {"Sigmoid", [](X x, N) { return sigmoid(x); }},
        {"Sign", [](X x, N) { return ifLess(x, 0, -1, ifLess(0, x, 1, x)); }},
        {"Sin", ofOne<Sine>},
        {"Sinh", [](X x, N) { return hyperbolicTangent(x) * hyperbolicCosine(x); }},
        {"Softplus", [](X x, N) { return softplus(x); }},
        {"Softsign", [](X x, N) { return x / (1 + absolute(x)); }},
        {"Sqrt", ofOne<SquareRoot>},
        {"Swish", [](X x, N node) { return x * sigmoid(x * node.attributeOr("alpha", 1.0F)); }},
        {"Tan", [](X x, N) { return Formula(Sine, {x}) / Formula(Cosine, {x}); }},
        {"Tanh", ofOne<HyperbolicTangent>},
        {"ThresholdedRelu", [](X x, N node) { return ifLess(node.attributeOr("alpha", 1.0F), x, x, 0); }},
    };
    return formulas;
}

const std::map<std::string_view, BinaryFormula>& binaryFormulas() {
    using X = const Formula&;
    using N = const Node&;
    using enum Operation;
    static const std::map<std::string_view, BinaryFormula> formulas = {
        {"Add", ofTwo<Add>},
        {"And", ofTwo<And>},
        {"BitShift", shifted},
        {"BitwiseAnd", ofTwo<And>},
        {"BitwiseOr", ofTwo<Or>},
        {"BitwiseXor", ofTwo<Xor>},
        {"Div", ofTwo<Divide>},
        {"Equal", ofTwo<Equal>},
        {"Greater", [](X a, X b, N) { return less(b, a); }},
        {"GreaterOrEqual", [](X a, X b, N) { return isFloat(a.type()) ? less(b, a) | equal(a, b) : !less(a, b); }},
        {"Less", ofTwo<Less>},
        {"LessOrEqual", [](X a, X b, N) { return isFloat(a.type()) ? less(a, b) | equal(a, b) : !less(b, a); }},
        {"Max", ofTwo<Maximum>},
        {"Mean", ofTwo<Add>},
        {"Min", ofTwo<Minimum>},
        {"Mod", modulo},
        {"Mul", ofTwo<Multiply>},
        {"Or", ofTwo<Or>},
        {"PRelu", [](X x, X slope, N) { return ifLess(x, 0, x * slope, x); }},
        {"Pow", raised},
        {"Sub", ofTwo<Subtract>},
        {"Sum", ofTwo<Add>},
        {"Xor", ofTwo<Xor>},
    };
    return formulas;
}

} // namespace tw::network
