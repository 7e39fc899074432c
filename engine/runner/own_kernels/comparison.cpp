#include "engine/runner/own_kernels/comparison.h"

#include "engine/runner/own_kernels/term_sizes.h"
#include "engine/runner/own_kernels/wrong_places.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

std::string_view bytesAt(const Argument& argument, std::string_view bytes, std::size_t index) {
    return bytes.substr(index * bytesOf(argument.type), bytesOf(argument.type));
}

bool isNanPoison(std::string_view element) {
    return element.find_first_not_of('\xff') == std::string_view::npos;
}

/// The size that rtol is a share of, for each float of one buffer.
template <typename Value>
class Scales {
public:
    Scales(const Argument& argument, const RightResult& right)
        : typical_(argument.type, right.values), termSizes_(right.termSizes),
          ceiling_(argument.size > handful ? typical_.largest() : HUGE_VAL) {}

    double at(std::size_t index, double expected) const {
        // Whether the neighbours in size are really alike only the reference can tell. Their last bits are allowed.
        constexpr double shareOnTrust = 1.0 / 32;
        const double typical = typical_.around(expected);
        const double terms = termSizes_.empty() ? 0 : std::min<double>(elementAt<Value>(termSizes_, index), ceiling_);
        const bool beyondKnowing = !termSizes_.empty() && terms == 0;
        return std::max({std::abs(expected), terms, beyondKnowing ? typical : shareOnTrust * typical});
    }

    double ceiling() const { return ceiling_; }

private:
    /// So few sums may all come out near zero.
    static constexpr int handful = 16;

    TypicalSizes typical_;
    std::string_view termSizes_;
    double ceiling_;
};

struct Tally {
    Deviation largest;
    std::size_t wrong = 0;
    std::size_t firstWrong = 0;
    double firstTolerance = 0;
    /// How many of the wrong values no size of their terms could excuse.
    std::size_t gross = 0;
    /// Given up, to save time and memory, once there are this many.
    static constexpr std::size_t mostPlaces = 1 << 21;
    std::vector<Stretch> places;

    void add(std::size_t index, Deviation deviation, double mostExcused = 0) {
        largest = deviation.error > largest.error ? deviation : largest;
        gross += deviation.error > deviation.tolerance && deviation.error >= mostExcused ? 1 : 0;
        if (const bool isWrong = deviation.error > deviation.tolerance; !isWrong) {
            return;
        }
        if (wrong++ == 0) {
            firstWrong = index;
            firstTolerance = deviation.tolerance;
        }
        if (const auto at = static_cast<std::int64_t>(index); !places.empty() && places.back().end == at) {
            ++places.back().end;
        } else if (places.size() < mostPlaces) {
            places.push_back({at, at + 1});
        }
    }
};

/// `Bits` is the unsigned integer of the same size.
template <typename Value, typename Bits>
Tally tallyFloats(const KernelCall& call, const Argument& argument, const RightResult& result, std::string_view found) {
    constexpr Bits poison = ~Bits{0};
    const std::string_view right = result.values;
    const Scales<Value> scales(argument, result);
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
        if (!std::isfinite(error)) {
            tally.add(index, {HUGE_VAL, call.atol.value_or(0)});
        } else if (call.atol || call.rtol == 0) {
            tally.add(index, {error, call.atol.value_or(0) + call.rtol * std::abs(expected)});
        } else {
            tally.add(index, {error, call.rtol * scales.at(index, expected)}, call.rtol * scales.ceiling());
        }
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
            return tallyFloats<Value, Bits>(call, argument, right, found);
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
    const std::string expected = leftAlone ? "not written" : elementText(argument.type, right.values, index);
    const std::string value = isUnwritten(found) ? "not written" : elementText(argument.type, found, index);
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
                   tally.largest}
        .at(argument.name, concat(index), expected, value)
        .with(fact::tolerance, tolerance)
        .with(fact::wrongCount, concat(tally.wrong));
}

Refusal withPlaces(Refusal refusal, const KernelCall& call, const Argument& argument, const Tally& tally) {
    if (tally.places.size() == Tally::mostPlaces) {
        return refusal;
    }
    std::vector<std::int64_t> scalars;
    for (const Argument& other : call.arguments) {
        if (other.role == Role::Scalar && !isFloat(other.type) && !other.low.empty() && !other.isSeeded()) {
            scalars.push_back(integerFrom(elementText(other.type, other.low, 0)).value_or(0));
        }
    }
    const WrongPlaces places = wrongPlacesOf(tally.places, argument.size, scalars);
    return std::move(refusal).with(fact::wrongWhere, places.words).with(fact::wrongMap, textOf(places.map));
}

} // namespace

Judgement compareResults(const KernelCall& call, const std::vector<RightResult>& rights,
                         const std::vector<std::string_view>& found) {
    Judgement judgement;
    for (std::size_t index = 0; index < rights.size(); ++index) {
        const Argument& argument = call.arguments[index];
        const RightResult& right = rights[index];
        if (right.values.empty() || right.values == found[index]) {
            continue;
        }
        const Tally tally = tallyOf(call, argument, right, found[index]);
        if (tally.wrong > 0) {
            judgement.refusal = withPlaces(wrongResult(argument, right, found[index], tally), call, argument, tally);
            judgement.mayBeRounding = tally.gross == 0 && right.termSizes.empty();
            break;
        }
        judgement.largest = tally.largest.error > judgement.largest.error ? tally.largest : judgement.largest;
    }
    return judgement;
}

void requireUnchanged(const Argument& argument, std::string_view original, std::span<const std::byte> found) {
    if (viewOf(found) != original) {
        const std::size_t index =
            (std::ranges::mismatch(original, viewOf(found)).in1 - original.begin()) / bytesOf(argument.type);
        throw Refusal{Status::WrongResult,
                      concat("The kernel changed ", argument.name, "[", index, "], which it may only read.")}
            .at(argument.name, concat(index), elementText(argument.type, original, index),
                elementText(argument.type, viewOf(found), index));
    }
}

} // namespace tw
