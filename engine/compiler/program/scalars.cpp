#include "engine/compiler/program/scalars.h"

#include "engine/trial/element_bytes.h"
#include "engine/trial/half.h"

#include <bit>
#include <cmath>
#include <limits>

namespace tw::network {
namespace {

[[noreturn]] void refuseOpenSize() {
    throw NotKnown("computes with an open size in a way that cannot be followed");
}

std::uint16_t narrowedBits(double value, ElementType type) {
    return type == ElementType::F16 ? toHalf(value) : toBrainFloat(value);
}

double widenedBits(std::uint32_t bits, ElementType type) {
    return type == ElementType::F16 ? fromHalf(bits) : std::bit_cast<float>(bits << 16);
}

/// The integer of that type that has these lowest bits.
std::int64_t wrapped(std::uint64_t bits, ElementType type) {
    const std::size_t spare = 64 - (type == ElementType::Bool ? 1 : 8 * bytesOf(type));
    return isSigned(type) ? static_cast<std::int64_t>(bits << spare) >> spare
                          : static_cast<std::int64_t>(bits << spare >> spare);
}

/// An open size stays one only in a type that holds all its values.
Size fitted(const Size& size, ElementType type) {
    const auto holds = [&](std::int64_t value) {
        return isFloat(type)
                   ? bytesOf(type) >= 4 && std::abs(value) <= 1 << 24
                   : wrapped(static_cast<std::uint64_t>(value), type) == value && (value >= 0 || isSigned(type));
    };
    if (!holds(size.least()) || !holds(size.most())) {
        refuseOpenSize();
    }
    return size;
}

double appliedToReals(Operation operation, double a, double b, double c) {
    switch (operation) {
    case Operation::Add:
        return a + b;
    case Operation::Subtract:
        return a - b;
    case Operation::Multiply:
        return a * b;
    case Operation::Divide:
        return a / b;
    case Operation::Remainder:
        return std::fmod(a, b);
    case Operation::MultiplyAdd:
        return a * b + c;
    case Operation::Maximum:
        return std::isnan(b) ? b : std::max(a, b);
    case Operation::Minimum:
        return std::isnan(b) ? b : std::min(a, b);
    case Operation::Absolute:
        return std::abs(a);
    case Operation::Power:
        return std::pow(a, b);
    case Operation::SquareRoot:
        return std::sqrt(a);
    case Operation::Exponential:
        return std::exp(a);
    case Operation::Logarithm:
        return std::log(a);
    case Operation::ErrorFunction:
        return std::erf(a);
    case Operation::HyperbolicTangent:
        return std::tanh(a);
    case Operation::Sine:
        return std::sin(a);
    case Operation::Cosine:
        return std::cos(a);
    default:
        return std::atan(a);
    }
}

std::uint64_t powerOfBits(std::uint64_t base, std::uint64_t exponent) {
    return exponent == 0 ? 1 : powerOfBits(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

std::uint64_t appliedToBits(Operation operation, ElementType type, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    const auto asSigned = [](std::uint64_t bits) { return static_cast<std::int64_t>(bits); };
    const auto precedes = [&](std::uint64_t x, std::uint64_t y) {
        return isSigned(type) ? asSigned(x) < asSigned(y) : x < y;
    };
    const auto size = [&](std::uint64_t x) { return precedes(x, 0) ? 0 - x : x; };
    const auto quotient = [&] {
        const std::uint64_t ofSizes = b == 0 ? 0 : size(a) / size(b);
        return precedes(a, 0) != precedes(b, 0) ? 0 - ofSizes : ofSizes;
    };
    const bool shiftsAll = b >= 8 * bytesOf(type);
    switch (operation) {
    case Operation::Less:
        return precedes(a, b) ? 1 : 0;
    case Operation::Equal:
        return a == b ? 1 : 0;
    case Operation::Add:
        return a + b;
    case Operation::Subtract:
        return a - b;
    case Operation::Multiply:
        return a * b;
    case Operation::Divide:
        return quotient();
    case Operation::Remainder:
        return b == 0 ? 0 : a - quotient() * b;
    case Operation::MultiplyAdd:
        return a * b + c;
    case Operation::Maximum:
        return precedes(a, b) ? b : a;
    case Operation::Minimum:
        return precedes(b, a) ? b : a;
    case Operation::Absolute:
        return size(a);
    case Operation::Power:
        return precedes(b, 0) && size(a) != 1 ? 0 : powerOfBits(a, b);
    case Operation::And:
        return a & b;
    case Operation::Or:
        return a | b;
    case Operation::Xor:
        return a ^ b;
    case Operation::ShiftLeft:
        return shiftsAll ? 0 : a << b;
    default:
        return isSigned(type) ? static_cast<std::uint64_t>(asSigned(a) >> (shiftsAll ? 63 : b))
               : shiftsAll    ? 0
                              : a >> b;
    }
}

Size isSame(const Size& a, const Size& b) {
    const Size differs = isLess(a, b) + isLess(b, a);
    return 1 - min(differs, 1);
}

Size truncatedQuotient(const Size& a, const Size& b) {
    if (b.least() < 0) {
        refuseOpenSize();
    }
    return exactQuotient(a, b).value_or(max(a, 0) / b - max(-a, 0) / b);
}

Size appliedToSizes(Operation operation, ElementType type, const Size& a, const Size& b) {
    const bool truths = type == ElementType::Bool;
    switch (operation) {
    case Operation::Less:
        return isLess(a, b);
    case Operation::Equal:
        return isSame(a, b);
    case Operation::Add:
        return a + b;
    case Operation::Subtract:
        return a - b;
    case Operation::Multiply:
        return a * b;
    case Operation::Divide:
        return truncatedQuotient(a, b);
    case Operation::Remainder:
        return a.least() >= 0 && b.least() > 0 ? min(max(a - a / b * b, 0), b - 1) : a - truncatedQuotient(a, b) * b;
    case Operation::Maximum:
        return max(a, b);
    case Operation::Minimum:
        return min(a, b);
    case Operation::Absolute:
        return max(a, -a);
    default:
        if (!truths || operation < Operation::And || operation > Operation::Xor) {
            refuseOpenSize();
        }
        return operation == Operation::And ? min(a, b) : operation == Operation::Or ? max(a, b) : 1 - isSame(a, b);
    }
}

std::uint64_t bitsOf(double value, ElementType type) {
    if (std::isnan(value) || (value < 0 && type == ElementType::U64)) {
        return 0;
    }
    if (value < 0) {
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -0x1p63)));
    }
    const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() >> (type == ElementType::U64 ? 0 : 1);
    return value < 0x1p64 ? std::min(static_cast<std::uint64_t>(value), most) : most;
}

template <typename Number>
double nearestIn(ElementType type, Number value) {
    // By way of float64, an integer would be rounded twice.
    return type == ElementType::F32   ? static_cast<float>(value)
           : type == ElementType::F64 ? static_cast<double>(value)
                                      : widenedBits(narrowedBits(static_cast<double>(value), type), type);
}

} // namespace

Scalar applied(Operation operation, ElementType operands, std::span<const Scalar> x) {
    if (operation == Operation::Select && x[0].whole.known()) {
        return x[x[0].whole != 0 ? 1 : 2];
    }
    const Scalar& a = x[0];
    const Scalar& b = x[std::min<std::size_t>(1, x.size() - 1)];
    const Scalar& c = x.back();
    const bool compares = operation == Operation::Less || operation == Operation::Equal;
    if (!a.whole.known() || !b.whole.known() || !c.whole.known()) {
        if (isFloat(operands)) {
            refuseOpenSize();
        }
        if (operation == Operation::Select) {
            return {0, min(max(c.whole + a.whole * (b.whole - c.whole), std::min(b.whole.least(), c.whole.least())),
                           std::max(b.whole.most(), c.whole.most()))};
        }
        const Size result = appliedToSizes(operation, operands, a.whole, b.whole);
        return {0, compares ? result : fitted(result, operands)};
    }
    if (operation == Operation::AsInteger) {
        return converted(a, operands, ElementType::I32);
    }
    if (operation == Operation::Round) {
        // A quotient that float32 rounds to a tie is one.
        return {std::nearbyint(nearestIn(operands, a.real))};
    }
    if (isFloat(operands)) {
        return compares ? Scalar{0, (operation == Operation::Less ? a.real < b.real : a.real == b.real) ? 1 : 0}
                        : Scalar{appliedToReals(operation, a.real, b.real, c.real)};
    }
    const auto bits = [](const Scalar& each) { return static_cast<std::uint64_t>(each.whole.fixed()); };
    return {0, wrapped(appliedToBits(operation, operands, bits(a), bits(b), bits(c)), operands)};
}

Scalar converted(const Scalar& x, ElementType from, ElementType to) {
    if (!x.whole.known()) {
        return {0, to == ElementType::Bool ? 1 - isSame(x.whole, 0) : fitted(x.whole, to)};
    }
    const std::int64_t integer = x.whole.fixed();
    if (isFloat(to)) {
        return {isFloat(from)              ? nearestIn(to, x.real)
                : from == ElementType::U64 ? nearestIn(to, static_cast<std::uint64_t>(integer))
                                           : nearestIn(to, integer)};
    }
    if (to == ElementType::Bool) {
        return {0, (isFloat(from) ? x.real != 0 : integer != 0) ? 1 : 0};
    }
    return {0, wrapped(isFloat(from) ? bitsOf(x.real, to) : static_cast<std::uint64_t>(integer), to)};
}

Tensor converted(Tensor tensor, ElementType to) {
    if (tensor.type != to) {
        std::string bytes(tensor.size() * bytesOf(to), '\0');
        for (std::int64_t index = 0; index < std::ssize(tensor); ++index) {
            storeScalar(bytes, to, index, converted(loadScalar(tensor.bytes, tensor.type, index), tensor.type, to));
        }
        tensor.type = to;
        tensor.bytes = std::move(bytes);
    }
    return tensor;
}

Scalar loadScalar(std::string_view bytes, ElementType type, std::int64_t index) {
    const auto at = static_cast<std::size_t>(index);
    if (isNarrowFloat(type)) {
        return {widenedBits(elementAt<std::uint16_t>(bytes, at), type)};
    }
    return withElementType(type, [&]<typename Number>(Number) {
        const auto value = elementAt<Number>(bytes, at);
        if constexpr (std::is_floating_point_v<Number>) {
            return Scalar{value};
        } else {
            return Scalar{0, type == ElementType::Bool ? std::int64_t{value != 0} : static_cast<std::int64_t>(value)};
        }
    });
}

void storeScalar(std::string& bytes, ElementType type, std::int64_t index, const Scalar& value) {
    const auto at = static_cast<std::size_t>(index);
    if (isNarrowFloat(type)) {
        setElement(bytes, at, narrowedBits(value.real, type));
        return;
    }
    withElementType(type, [&]<typename Number>(Number) {
        setElement(bytes, at,
                   isFloat(type) ? static_cast<Number>(value.real)
                                 : static_cast<Number>(value.whole.known().value_or(0)));
    });
}

} // namespace tw::network
