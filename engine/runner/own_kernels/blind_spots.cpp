#include "engine/runner/own_kernels/blind_spots.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace tw {
namespace {

bool isConstant(const Argument& argument, std::string_view values) {
    return withElementType(argument.type, [&]<typename Value>(Value) {
        for (std::size_t index = 1; index < values.size() / sizeof(Value); ++index) {
            if (elementAt<Value>(values, index) != elementAt<Value>(values, 0)) {
                return false;
            }
        }
        return true;
    });
}

/// A product with zero keeps its other factor's sign, which is no difference.
bool areEqual(ElementType type, std::string_view one, std::string_view other) {
    return withElementType(type, [&]<typename Value>(Value) {
        for (std::size_t index = 0; index < one.size() / sizeof(Value); ++index) {
            const auto left = elementAt<Value>(one, index);
            const auto right = elementAt<Value>(other, index);
            if (left != right && !(std::isnan(static_cast<double>(left)) && std::isnan(static_cast<double>(right)))) {
                return false;
            }
        }
        return true;
    });
}

} // namespace

std::vector<BlindSpot> possibleBlindSpots(const KernelCall& call, const Observation& first) {
    const bool hasFiles = std::ranges::any_of(call.arguments, [](const Argument& one) { return one.file.has_value(); });
    std::vector<BlindSpot> spots;
    for (std::size_t buffer = 0; buffer < call.arguments.size(); ++buffer) {
        const Argument& argument = call.arguments[buffer];
        if (!argument.needsReference()) {
            continue;
        }
        BlindSpot spot{buffer, BlindSpot::Kind::Fixed, buffer};
        for (std::size_t source = 0; source < call.arguments.size(); ++source) {
            if (call.arguments[source].isSeeded() && first.before[source] == first.after[buffer]) {
                spot = {buffer, BlindSpot::Kind::Copy, source};
            }
        }
        // What varies with the user's own data is worth checking, even if nothing seeded has a say in it.
        if (spot.kind == BlindSpot::Kind::Copy || !hasFiles ||
            (argument.size > 1 && isConstant(argument, first.after[buffer]))) {
            spots.push_back(spot);
        }
    }
    return spots;
}

bool isRevealedBy(const KernelCall& call, const BlindSpot& spot, const Observation& first, const Observation& other) {
    const std::string& usual =
        spot.kind == BlindSpot::Kind::Copy ? other.before[spot.source] : first.after[spot.buffer];
    return !areEqual(call.arguments[spot.buffer].type, usual, other.after[spot.buffer]);
}

bool persists(const KernelCall& call, const BlindSpot& spot, const Observation& first, const Observation& other) {
    // Every trial is checked with the first values, so it is no help if only others give more than a constant.
    const Argument& argument = call.arguments[spot.buffer];
    return !isRevealedBy(call, spot, first, other) ||
           (isConstant(argument, first.after[spot.buffer]) && !isConstant(argument, other.after[spot.buffer]));
}

std::string farRangingValues(const Argument& argument) {
    std::mt19937_64 random(std::stoull(shortHash(argument.name), nullptr, 16));
    std::string values(argument.bytes(), '\0');
    withElementType(argument.type, [&]<typename Value>(Value) {
        const double lowest = std::is_floating_point_v<Value> ? -10 : 0;
        const double highest = std::min(17.0, std::log2(static_cast<double>(std::numeric_limits<Value>::max())));
        for (std::size_t index = 0; index < values.size() / sizeof(Value); ++index) {
            const std::uint64_t bits = random();
            const double size = std::exp2(std::lerp(lowest, highest, static_cast<double>(bits >> 11) * 0x1p-53));
            setElement(values, index, static_cast<Value>(std::is_signed_v<Value> && bits % 2 == 0 ? -size : size));
        }
    });
    return values;
}

std::string complaintAbout(const KernelCall& call, const BlindSpot& spot, const Observation& first) {
    const Argument& buffer = call.arguments[spot.buffer];
    const std::string& values = first.after[spot.buffer];
    const std::string state =
        spot.kind == BlindSpot::Kind::Copy
            ? (spot.source == spot.buffer ? "unchanged" : "a copy of " + call.arguments[spot.source].name)
        : isConstant(buffer, values) ? concat("the constant ", elementText(buffer.type, values, 0))
                                     : "the same whatever they are";
    std::vector<std::string> seeded;
    for (const Argument& argument : call.arguments) {
        if (argument.isSeeded()) {
            seeded.push_back(concat(argument.name, " (now from ", elementText(argument.type, argument.low, 0), " to ",
                                    elementText(argument.type, argument.high, 0), ")"));
        }
    }
    return concat("With the seeded inputs, ", buffer.name, " is ", state, ", so a wrong kernel could pass. Give ",
                  join(seeded, " or "),
                  " a range that suits the kernel, such as range = [0, 255], or real data with file = \"data.npy\". "
                  "If that result is meant, give ",
                  buffer.name, " an expected file.");
}

} // namespace tw
