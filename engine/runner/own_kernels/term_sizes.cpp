#include "engine/runner/own_kernels/term_sizes.h"

#include "engine/base/text.h"
#include "engine/trial/element_bytes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace tw {
namespace {

constexpr int octaves = 2048;
constexpr int octaveOfOne = 1023;

int octaveOf(double value) {
    return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52) % octaves;
}

template <typename Value>
void nudge(std::string& values, std::mt19937_64& random, int direction) {
    const std::size_t count = values.size() / sizeof(Value);
    const auto at = [&](std::size_t index) { return static_cast<double>(elementAt<Value>(values, index)); };
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    bool whole = true;
    for (std::size_t index = 0; index < count; ++index) {
        if (const double value = at(index); std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
            whole = whole && value == std::floor(value);
        }
    }
    for (std::size_t index = 0; index < count; ++index) {
        const double value = at(index);
        const double share = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
        const double reach = std::abs(share) * nudgeShare * std::min(std::abs(value), high - low);
        const double step = whole ? std::max(1.0, std::round(reach)) : reach;
        const bool convertible = std::is_floating_point_v<Value> || std::abs(value) < 0x1p52;
        if (convertible && value - step >= low && value + step <= high) {
            setElement(values, index, static_cast<Value>(value + direction * std::copysign(step, share)));
        }
    }
}

template <typename Value>
void raise(std::string_view unmoved, std::array<std::string_view, 2> moved, std::string& sizes) {
    for (std::size_t index = 0; index < sizes.size() / sizeof(Value); ++index) {
        const double value = elementAt<Value>(unmoved, index);
        const double one = elementAt<Value>(moved[0], index);
        const double other = elementAt<Value>(moved[1], index);
        const auto [less, more] = std::minmax({std::abs(one - value), std::abs(other - value)});
        // A move to one side only is a jump, as into a mask, unless it is that of a sum which is cut off at zero.
        const double size = (value == 0 || one == 0 || other == 0 ? more : less) / nudgeShare;
        if (std::isfinite(one + other) && size > elementAt<Value>(sizes, index) &&
            size <= std::numeric_limits<Value>::max()) {
            setElement(sizes, index, static_cast<Value>(size));
        }
    }
}

} // namespace

TypicalSizes::TypicalSizes(ElementType type, std::string_view values) : byOctave_(octaves) {
    std::vector<double> counts(octaves);
    for (std::size_t index = 0; index < values.size() / bytesOf(type); ++index) {
        const double size =
            std::abs(type == ElementType::F32 ? elementAt<float>(values, index) : elementAt<double>(values, index));
        if (size > 0 && std::isfinite(size)) {
            ++counts[octaveOf(size)];
            largest_ = std::max(largest_, size);
        }
    }
    std::vector<double> upTo(octaves);
    std::partial_sum(counts.begin(), counts.end(), upTo.begin());
    const auto median = static_cast<int>(std::ranges::lower_bound(upTo, upTo.back() / 2) - upTo.begin());
    for (int own = 0; own < median; ++own) {
        for (int typical = median; counts[own] > 0 && typical > own; --typical) {
            // Chance gives half as many values in each lower octave, and strays further from that where they are few.
            const double byChance = std::ldexp(upTo[typical], own - typical);
            if (counts[typical] > 0 && upTo[own] <= byChance * (3 + 60 / (upTo[own] * upTo[own]))) {
                byOctave_[own] = std::ldexp(1.0, typical - octaveOfOne);
                break;
            }
        }
    }
}

double TypicalSizes::around(double value) const {
    return value == 0 ? 0 : byOctave_[octaveOf(value)];
}

std::string nudged(const Argument& argument, std::string values, int seed, int direction) {
    std::mt19937_64 random(std::stoull(shortHash(concat(argument.name, " nudge ", seed)), nullptr, 16));
    withElementType(argument.type, [&]<typename Value>(Value) { nudge<Value>(values, random, direction); });
    return values;
}

void raiseTermSizes(const Argument& argument, std::string_view unmoved, std::array<std::string_view, 2> moved,
                    std::string& sizes) {
    argument.type == ElementType::F32 ? raise<float>(unmoved, moved, sizes) : raise<double>(unmoved, moved, sizes);
}

} // namespace tw
