#include "engine/trial/kernel_call.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/npy.h"

#include <random>
#include <type_traits>
#include <utility>

namespace tw {
namespace {

/// The standard's distributions differ between libraries, and every device must see the same values.
template <typename Value>
Value between(Value low, Value high, std::uint64_t bits) {
    if constexpr (std::is_floating_point_v<Value>) {
        const double share = static_cast<double>(bits >> 11) * 0x1p-53;
        return low == high ? low : static_cast<Value>((1 - share) * low + share * high);
    } else {
        const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
        return static_cast<Value>(static_cast<std::uint64_t>(low) + (count == 0 ? bits : bits % count));
    }
}

template <typename Value, typename Make>
std::string bytesFrom(const Argument& argument, Make make) {
    std::string bytes(argument.bytes(), '\0');
    for (std::size_t index = 0; index < static_cast<std::size_t>(argument.size); ++index) {
        setElement<Value>(bytes, index, make(index));
    }
    return bytes;
}

template <typename To, typename From>
bool fits(From value) {
    if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
        return std::in_range<To>(value);
    } else {
        return std::is_floating_point_v<To>;
    }
}

} // namespace

double crossingBytes(const KernelCall& call) {
    double bytes = 0;
    for (const Argument& argument : call.arguments) {
        const int crossings =
            (argument.role == Role::Input || argument.role == Role::Inout ? 1 : 0) + (argument.isChecked() ? 1 : 0);
        bytes += crossings * static_cast<double>(argument.deviceBytes());
    }
    return bytes;
}

std::string initialBytes(const Argument& argument, int draw) {
    if (argument.file) {
        return fileBytes(argument, *argument.file);
    }
    if (!argument.isSeeded() && argument.low.size() == argument.bytes()) {
        return argument.low;
    }
    std::mt19937_64 random(std::stoull(shortHash(argument.name), nullptr, 16) + static_cast<std::uint64_t>(draw));
    return withElementType(argument.type, [&]<typename Value>(Value) {
        const auto low = elementAt<Value>(argument.low, 0);
        const auto high = elementAt<Value>(argument.high, 0);
        return bytesFrom<Value>(argument, [&](std::size_t) { return between(low, high, random()); });
    });
}

std::string fileBytes(const Argument& argument, const std::filesystem::path& file) {
    Tensor array = readNpy(file);
    if (std::cmp_not_equal(array.elements(), argument.size)) {
        throw InputError("bad_npy", concat("'", file, "' holds ", array.elements(), " values, but ", argument.name,
                                           " has size ", argument.size, "."));
    }
    if (array.type == ElementType::F16) {
        array = tensorOf({ElementType::F32, array.shape}, array.floats());
    }
    if (array.type == argument.type) {
        return std::move(array.bytes);
    }
    return withElementType(argument.type, [&]<typename To>(To) {
        return withElementType(array.type, [&]<typename From>(From) {
            return bytesFrom<To>(argument, [&](std::size_t index) {
                const auto value = elementAt<From>(array.bytes, index);
                if (!fits<To>(value)) {
                    throw InputError("bad_npy", concat("'", file, "' holds the ", nameOf(array.type), " value ", value,
                                                       ", but ", argument.name, " is ", nameOf(argument.type), "."));
                }
                return static_cast<To>(value);
            });
        });
    });
}

} // namespace tw
