#include "engine/measure/comparison.h"

#include "engine/measure/notes.h"
#include "engine/task/facts.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tw {
namespace {

template <typename Value>
Value elementAt(std::string_view bytes, std::size_t index) {
    Value value;
    std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
    return value;
}

std::string_view bytesAt(const Argument& argument, std::string_view bytes, std::size_t index) {
    return bytes.substr(index * bytesOf(argument.type), bytesOf(argument.type));
}

std::string textAt(const Argument& argument, std::string_view bytes, std::size_t index) {
    return withElementType(argument.type,
                           [&]<typename Value>(Value) { return concat(elementAt<Value>(bytes, index)); });
}

bool isNanPoison(std::string_view element) {
    return element.find_first_not_of('\xff') == std::string_view::npos;
}

/// A sum that happens to come out near zero carries the rounding of its larger terms.
template <typename Value>
double typicalSize(std::string_view values) {
    constexpr std::size_t mostSampled = 4099;
    const std::size_t count = values.size() / sizeof(Value);
    const std::size_t step = count / mostSampled | 1;
    std::vector<double> sizes;
    for (std::size_t index = 0; index < count; index += step) {
        if (const double size = std::abs(elementAt<Value>(values, index)); size > 0 && std::isfinite(size)) {
            sizes.push_back(size);
        }
    }
    std::ranges::sort(sizes);
    return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

struct Tally {
    Deviation largest;
    std::size_t wrong = 0;
    std::size_t firstWrong = 0;
    double firstTolerance = 0;

    void add(std::size_t index, Deviation deviation) {
        largest = deviation.error > largest.error ? deviation : largest;
        if (deviation.error > deviation.tolerance && wrong++ == 0) {
            firstWrong = index;
            firstTolerance = deviation.tolerance;
        }
    }
};

/// `Bits` is the unsigned integer of the same size.
template <typename Value, typename Bits>
Tally tallyFloats(const KernelCall& call, std::string_view right, std::string_view found) {
    constexpr Bits poison = ~Bits{0};
    const double floor = call.atol ? 0 : typicalSize<Value>(right);
    Tally tally;
    for (std::size_t index = 0; index < right.size() / sizeof(Value); ++index) {
        if (elementAt<Bits>(right, index) == elementAt<Bits>(found, index)) {
            continue;
        }
        const double expected = elementAt<Value>(right, index);
        const double value = elementAt<Value>(found, index);
        if (std::isnan(expected) && std::isnan(value) && elementAt<Bits>(found, index) != poison) {
            continue;
        }
        const double error = std::abs(value - expected);
        const double scale = std::isfinite(expected) ? std::max(std::abs(expected), floor) : 0;
        tally.add(index, {std::isnan(error) ? HUGE_VAL : error, call.atol.value_or(0) + call.rtol * scale});
    }
    return tally;
}

/// Integers must be exact, unless the user has allowed a whole step with atol.
template <typename Value>
Tally tallyIntegers(const KernelCall& call, const RightResult& right, std::string_view found) {
    Tally tally;
    for (std::size_t index = 0; index < found.size() / sizeof(Value); ++index) {
        const auto expected = elementAt<Value>(right.values, index);
        const auto value = elementAt<Value>(found, index);
        if (value != expected) {
            const bool unwritten = !right.poison.empty() && value == elementAt<Value>(right.poison, index);
            const std::uint64_t error = static_cast<std::uint64_t>(std::max(value, expected)) -
                                        static_cast<std::uint64_t>(std::min(value, expected));
            tally.add(index, {static_cast<double>(error), unwritten ? 0 : call.atol.value_or(0)});
        }
    }
    return tally;
}

Tally tallyOf(const KernelCall& call, const Argument& argument, const RightResult& right, std::string_view found) {
    return withElementType(argument.type, [&]<typename Value>(Value) {
        if constexpr (std::is_floating_point_v<Value>) {
            using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
            return tallyFloats<Value, Bits>(call, right.values, found);
        } else {
            return tallyIntegers<Value>(call, right, found);
        }
    });
}

Refusal wrongResult(const Argument& argument, const RightResult& right, std::string_view found, const Tally& tally) {
    const std::size_t index = tally.firstWrong;
    const auto isUnwritten = [&](std::string_view values) {
        const std::string_view element = bytesAt(argument, values, index);
        return argument.role == Role::Output &&
               (right.poison.empty() ? isNanPoison(element) : element == bytesAt(argument, right.poison, index));
    };
    const bool leftAlone = isUnwritten(right.values);
    const std::string expected = leftAlone ? "not written" : textAt(argument, right.values, index);
    const std::string value = isUnwritten(found) ? "not written" : textAt(argument, found, index);
    const std::string tolerance = concat(static_cast<float>(tally.firstTolerance));
    const std::string what = !isUnwritten(found)      ? concat(" is ", value)
                             : isFloat(argument.type) ? " was not written, or comes from memory that was not"
                                                      : " was not written";
    const std::string instead =
        leftAlone ? ", but the reference does not write it"
                  : concat("; expected ", expected, tally.firstTolerance > 0 ? " within " + tolerance : "");
    return Refusal{Status::WrongResult,
                   concat(argument.name, "[", index, "]", what, instead, " (wrong values: ", tally.wrong, " of ",
                          argument.size, ")."),
                   tally.largest.error, tally.largest.tolerance}
        .at(argument.name, concat(index), expected, value)
        .with(fact::tolerance, tolerance)
        .with(fact::wrongCount, concat(tally.wrong));
}

} // namespace

Deviation compareResult(const KernelCall& call, const Argument& argument, const RightResult& right,
                        std::span<const std::byte> found) {
    if (viewOf(found) == right.values) {
        return {};
    }
    const Tally tally = tallyOf(call, argument, right, viewOf(found));
    if (tally.wrong > 0) {
        throw wrongResult(argument, right, viewOf(found), tally);
    }
    return tally.largest;
}

void requireUnchanged(const Argument& argument, std::string_view original, std::span<const std::byte> found) {
    if (viewOf(found) != original) {
        const std::size_t index =
            (std::ranges::mismatch(original, viewOf(found)).in1 - original.begin()) / bytesOf(argument.type);
        throw Refusal{Status::WrongResult,
                      concat("The kernel changed ", argument.name, "[", index, "], which it may only read.")}
            .at(argument.name, concat(index), textAt(argument, original, index),
                textAt(argument, viewOf(found), index));
    }
}

} // namespace tw
