#include "engine/compiler/graph/integer_arithmetic.h"

#include <algorithm>
#include <map>
#include <utility>

namespace tw::graph {
namespace {

using Held = std::int64_t;
using Bits = std::uint64_t;
using Result = std::optional<Held>;

Held negated(Held x) {
    return static_cast<Held>(0 - static_cast<Bits>(x));
}

Result sum(Held a, Held b) {
    return static_cast<Held>(static_cast<Bits>(a) + static_cast<Bits>(b));
}

Result product(Held a, Held b) {
    return static_cast<Held>(static_cast<Bits>(a) * static_cast<Bits>(b));
}

/// The operators that differ between signed and unsigned numbers.
template <typename Number>
struct Arithmetic {
    static bool less(Held a, Held b) { return static_cast<Number>(a) < static_cast<Number>(b); }

    /// Dividing the least integer by it would trap.
    static bool isMinusOne(Held x) { return std::cmp_equal(static_cast<Number>(x), -1); }

    static Result quotient(Held a, Held b) {
        if (b == 0) {
            return std::nullopt;
        }
        return isMinusOne(b) ? negated(a) : static_cast<Held>(static_cast<Number>(a) / static_cast<Number>(b));
    }

    static Result remainder(Held a, Held b) {
        if (b == 0) {
            return std::nullopt;
        }
        return isMinusOne(b) ? 0 : static_cast<Held>(static_cast<Number>(a) % static_cast<Number>(b));
    }

    static Result flooredRemainder(Held a, Held b) {
        const Result rest = remainder(a, b);
        return rest && *rest != 0 && less(*rest, 0) != less(b, 0) ? *rest + b : rest;
    }

    static Result power(Held base, Held exponent) {
        if (exponent < 0) {
            const Result inverse = quotient(1, base);
            return inverse && exponent % 2 == 0 ? product(*inverse, *inverse) : inverse;
        }
        Held result = 1;
        for (; exponent > 0; exponent /= 2, base = *product(base, base)) {
            result = exponent % 2 == 1 ? *product(result, base) : result;
        }
        return result;
    }

    static IntegerUnary unary(std::string_view op) {
        static const std::map<std::string_view, IntegerUnary> functions = {
            {"Abs", [](Held x) { return less(x, 0) ? negated(x) : x; }},
            {"Neg", negated},
            {"Relu", [](Held x) { return less(x, 0) ? 0 : x; }},
        };
        return functions.contains(op) ? functions.at(op) : nullptr;
    }

    static IntegerBinary binary(std::string_view op) {
        static const std::map<std::string_view, IntegerBinary> functions = {
            {"Add", sum},
            {"Div", quotient},
            {"Equal", [](Held a, Held b) { return Result(a == b); }},
            {"FlooredMod", flooredRemainder},
            {"Greater", [](Held a, Held b) { return Result(less(b, a)); }},
            {"GreaterOrEqual", [](Held a, Held b) { return Result(!less(a, b)); }},
            {"Less", [](Held a, Held b) { return Result(less(a, b)); }},
            {"LessOrEqual", [](Held a, Held b) { return Result(!less(b, a)); }},
            {"Max", [](Held a, Held b) { return Result(std::max(a, b, less)); }},
            {"Min", [](Held a, Held b) { return Result(std::min(a, b, less)); }},
            {"Mod", remainder},
            {"Mul", product},
            {"Pow", power},
            {"Sub", [](Held a, Held b) { return sum(a, negated(b)); }},
            {"Sum", sum},
        };
        return functions.contains(op) ? functions.at(op) : nullptr;
    }
};

} // namespace

IntegerUnary integerUnaryFor(std::string_view op, ElementType type) {
    return type == ElementType::U64 ? Arithmetic<Bits>::unary(op) : Arithmetic<Held>::unary(op);
}

IntegerBinary integerBinaryFor(std::string_view op, ElementType type) {
    return type == ElementType::U64 ? Arithmetic<Bits>::binary(op) : Arithmetic<Held>::binary(op);
}

} // namespace tw::graph
