// The nodes are multiplied out into a polynomial in x and in one function of x, which is then compared.
#include "engine/compiler/graph/narrow_operands.h"
#include "engine/compiler/graph/patterns.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace tw::graph {
namespace {

/// Coefficients, by the powers of x and of the function.
using Polynomial = std::map<std::pair<int, int>, double>;

Polynomial sumOf(Polynomial a, const Polynomial& b) {
    for (const auto& [powers, coefficient] : b) {
        a[powers] += coefficient;
    }
    return a;
}

Polynomial productOf(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    for (const auto& [left, one] : a) {
        for (const auto& [right, other] : b) {
            product[{left.first + right.first, left.second + right.second}] += one * other;
        }
    }
    return product;
}

/// What rounding a few constants to that type changes.
double roundingOf(ElementType type) {
    return type == ElementType::BF16 ? 8e-3 : type == ElementType::F16 ? 1e-3 : 4e-7;
}

bool isSamePolynomial(const Polynomial& a, const Polynomial& b, double rounding) {
    return std::ranges::equal(a, b, [&](const auto& one, const auto& other) {
        return one.first == other.first && std::abs(one.second - other.second) <= rounding * std::abs(other.second);
    });
}

class ActivationSeeker {
public:
    ActivationSeeker(const Surroundings& around, ValueId x) : around_(around), x_(x) { known_[x] = {{{1, 0}, 1}}; }

    std::optional<SpelledActivation> find() {
        constexpr std::size_t mostNodes = 12;
        SpelledActivation found;
        std::set<NodeId> waiting;
        for (ValueId last = x_; found.nodes.size() < mostNodes;) {
            waiting.insert(around_.uses.readers(last).begin(), around_.uses.readers(last).end());
            if (waiting.empty() || waiting.contains(none)) {
                break;
            }
            const NodeId id = found.nodes.emplace_back(waiting.extract(waiting.begin()).value());
            last = around_.graph.nodes[id].outputs.front();
            const std::optional<Polynomial> result = resultOf(id);
            constexpr std::size_t mostCoefficients = 4;
            if (!result || result->size() > mostCoefficients ||
                around_.graph.values[last].shape != around_.graph.values[x_].shape) {
                break;
            }
            known_[last] = *result;
            found.activation = activationOf(*result);
            if (waiting.empty() && found.activation != Activation::None) {
                return found;
            }
        }
        return std::nullopt;
    }

private:
    std::optional<Polynomial> operand(NodeId id, std::size_t input) {
        if (const auto found = known_.find(around_.graph.nodes[id].input(input)); found != known_.end()) {
            return found->second;
        }
        const std::optional<double> number = around_.numberIn(id, input);
        if (!number) {
            return std::nullopt;
        }
        const Graph& graph = around_.graph;
        rounding_ =
            std::max(rounding_, roundingOf(graph.values[beforeWidening(graph, graph.nodes[id].input(input))].type));
        return Polynomial{{{0, 0}, *number}};
    }

    Polynomial applied(const std::string& function, const Polynomial& argument, double factor = 1) {
        function_ = function;
        argument_ = argument;
        return {{{0, 1}, factor}};
    }

    bool isRelu6(NodeId clip) const {
        return ifKnown([&] { return clipBoundsOf(around_.viewOf(clip)) == std::pair(0.0, 6.0); });
    }

    std::optional<Polynomial> resultOf(NodeId id) {
        const Node& node = around_.graph.nodes[id];
        const std::optional<Polynomial> a = operand(id, 0);
        if (a && function_.empty() && (node.op == "Erf" || node.op == "Tanh" || node.op == "Sigmoid")) {
            return applied(node.op, *a);
        }
        if (a && function_.empty() && node.op == "HardSigmoid") {
            return applied(node.op, sumOf(productOf(*a, {{{0, 0}, node.attributeOr("alpha", 0.2F)}}),
                                          {{{0, 0}, node.attributeOr("beta", 0.5F)}}));
        }
        if (a && function_.empty() && node.op == "Clip" && isRelu6(id)) {
            return applied("HardSigmoid", productOf(*a, {{{0, 0}, 1.0 / 6}}), 6);
        }
        const std::optional<Polynomial> b = operand(id, 1);
        if (!a || !b || node.inputs.size() != 2) {
            return std::nullopt;
        }
        if (node.op == "Add" || node.op == "Mul") {
            return node.op == "Add" ? sumOf(*a, *b) : productOf(*a, *b);
        }
        const std::optional<double> number = around_.numberIn(id, 1);
        if (node.op == "Div" && number) {
            return productOf(*a, {{{0, 0}, 1 / *number}});
        }
        return node.op == "Pow" && number == 3 ? std::optional(productOf(*a, productOf(*a, *a))) : std::nullopt;
    }

    Activation activationOf(const Polynomial& result) const {
        const auto is = [&](std::string_view function, const Polynomial& argument, const Polynomial& whole) {
            return function_ == function && isSamePolynomial(argument_, argument, rounding_) &&
                   isSamePolynomial(result, whole, rounding_);
        };
        const Polynomial halves = {{{1, 0}, 0.5}, {{1, 1}, 0.5}};
        const double slope = std::sqrt(2 / std::numbers::pi);
        return is("Erf", {{{1, 0}, 1 / std::numbers::sqrt2}}, halves)                 ? Activation::Gelu
               : is("Tanh", {{{1, 0}, slope}, {{3, 0}, 0.044715 * slope}}, halves)    ? Activation::GeluTanh
               : is("HardSigmoid", {{{0, 0}, 0.5}, {{1, 0}, 1.0 / 6}}, {{{1, 1}, 1}}) ? Activation::HardSwish
               : is("Sigmoid", {{{1, 0}, 1}}, {{{1, 1}, 1}})                          ? Activation::Silu
                                                                                      : Activation::None;
    }

    const Surroundings& around_;
    ValueId x_;
    std::map<ValueId, Polynomial> known_;
    std::string function_;
    Polynomial argument_;
    double rounding_ = roundingOf(ElementType::F32);
};

} // namespace

std::optional<double> Surroundings::numberIn(NodeId id, std::size_t input) const {
    const NodeView view = viewOf(id);
    return ifKnown([&] {
        const bool isNumber = view.has(input) && view.value(input).constant && elementsOf(view.shape(input)) == 1;
        return isNumber ? std::optional(view.scalar(input)) : std::nullopt;
    });
}

std::optional<SpelledActivation> activationAfter(const Surroundings& around, ValueId value) {
    return ActivationSeeker(around, value).find();
}

} // namespace tw::graph
