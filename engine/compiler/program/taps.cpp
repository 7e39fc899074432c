#include "engine/compiler/program/taps.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tw::network {
namespace {

/// Moves the view along the taps' axis and along `tapAxis`, by strides where those can, and else by a lookup.
void followTaps(Lowering& lowering, View& view, const Taps& taps, std::size_t tapAxis) {
    const Integers& positions = taps.positions;
    const std::int64_t first = positions.front();
    const std::int64_t perTap = taps.count > 1 ? positions[1] - first : 0;
    const std::int64_t perOutput = std::ssize(positions) > taps.count ? positions[taps.count] - first : 0;
    const Size stride = view.strides[taps.axis];
    bool regular = true;
    for (std::int64_t index = 0; index < std::ssize(positions); ++index) {
        regular = regular && positions[index] == first + index / taps.count * perOutput + index % taps.count * perTap;
    }
    if (regular) {
        view.offset = view.offset + first * stride;
        view.strides[taps.axis] = perOutput * stride;
        view.strides[tapAxis] = perTap * stride;
        return;
    }
    const Integers offsets =
        transformed(positions, [&](std::int64_t position) { return position * stride.known().value_or(1); });
    View table = lowering.constant(tensorOf({ElementType::I64, {std::ssize(offsets)}}, offsets));
    table = stride.known() ? table : lowering.stored({table * whole(stride), table.shape});
    view.strides[taps.axis] = 0;
    Lookup& lookup = view.lookups.emplace_back(Lookup{table.buffer, Shape(view.strides.size())});
    lookup.strides[taps.axis] = taps.count;
    lookup.strides[tapAxis] = 1;
}

LoopNest overTaps(Lowering& lowering, const View& target, View source, const std::vector<Taps>& taps,
                  Reduction reduction) {
    LoopNest nest{.target = target, .reduction = reduction};
    source.shape = target.shape;
    for (const Taps& along : taps) {
        nest.reducedExtents.emplace_back(along.count);
        source.shape.emplace_back(along.count);
    }
    source.strides.resize(source.shape.size());
    Formula weight = 1;
    float commonWeight = 1;
    std::size_t tapAxis = target.shape.size();
    for (const Taps& along : taps) {
        followTaps(lowering, source, along, tapAxis);
        if (std::ranges::adjacent_find(along.weights, std::not_equal_to<>()) != along.weights.end()) {
            Shape shape(source.shape.size(), 1);
            shape[along.axis] = target.shape[along.axis];
            shape[tapAxis] = along.count;
            weight = weight * broadcastTo(lowering.constant(along.weights, shape), source.shape);
        } else if (!along.weights.empty()) {
            commonWeight *= along.weights.front();
        }
        ++tapAxis;
    }
    // Equal weights are applied to the sum, which integers could not hold.
    const bool widens = commonWeight != 1 && !isFloat(source.type);
    nest.term = (widens ? convert(source, ElementType::F32) : source) * weight;
    const Formula sum = total(nest.term.type());
    nest.result = commonWeight == 1 ? sum : sum * convert(commonWeight, ElementType::F32);
    return nest;
}

/// Whole periods of outputs, each of which has the taps of the one before, `advance` positions further on.
struct Repetition {
    std::int64_t first = 0, periods = 0, advance = 0;
};

/// The repetition around the middle of a large table. Towards its ends, taps meet the edge of the source.
std::optional<Repetition> repetitionIn(const Taps& taps) {
    const std::int64_t size = std::ssize(taps.positions);
    if (size <= smallTable || taps.period > taps.outputs() / 4) {
        return std::nullopt;
    }
    const std::int64_t shift = taps.period * taps.count;
    const std::int64_t middle = (size - shift) / 2;
    const std::int64_t advance = taps.positions[middle + shift] - taps.positions[middle];
    const auto repeats = [&](std::int64_t index) {
        // Weights that are equal in exact arithmetic can be rounded apart.
        constexpr float rounding = 0x1p-23F;
        return taps.positions[index + shift] == taps.positions[index] + advance &&
               (taps.weights.empty() || std::abs(taps.weights[index + shift] - taps.weights[index]) <= rounding);
    };
    std::int64_t begin = middle;
    while (begin > 0 && repeats(begin - 1)) {
        --begin;
    }
    std::int64_t end = middle;
    while (end + shift < size && repeats(end)) {
        ++end;
    }
    const std::int64_t first = (begin + taps.count - 1) / taps.count;
    const std::int64_t periods = ((end + shift) / taps.count - first) / taps.period;
    return periods > 1 ? std::optional(Repetition{first, periods, advance}) : std::nullopt;
}

Taps partOf(const Taps& taps, std::int64_t first, std::int64_t outputs) {
    const auto cut = [&]<typename Entries>(const Entries& all) {
        return all.empty() ? all
                           : Entries(all.begin() + first * taps.count, all.begin() + (first + outputs) * taps.count);
    };
    return {taps.axis, taps.count, cut(taps.positions), cut(taps.weights)};
}

/// Cuts each table from `next` on into its two ends and one period, which a further axis of both views repeats.
void storeInParts(Lowering& lowering, const View& target, const View& source, std::vector<Taps> taps,
                  Reduction reduction, std::size_t next) {
    if (elementsOf(target.shape) == 0) {
        return;
    }
    if (next == taps.size()) {
        lowering.add(overTaps(lowering, target, source, taps, reduction));
        return;
    }
    const std::optional<Repetition> repetition = repetitionIn(taps[next]);
    if (!repetition) {
        storeInParts(lowering, target, source, std::move(taps), reduction, next + 1);
        return;
    }
    const Taps whole = std::move(taps[next]);
    const auto storePart = [&](std::int64_t first, std::int64_t outputs, std::int64_t times) {
        View to = sliced(target, whole.axis, first, outputs);
        View from = source;
        to.shape.emplace_back(times);
        to.strides.push_back(whole.period * target.strides[whole.axis]);
        from.shape.emplace_back(times);
        from.strides.push_back(repetition->advance * source.strides[whole.axis]);
        taps[next] = partOf(whole, first, outputs);
        storeInParts(lowering, to, from, taps, reduction, next + 1);
    };
    const std::int64_t end = repetition->first + repetition->periods * whole.period;
    storePart(0, repetition->first, 1);
    storePart(repetition->first, whole.period, repetition->periods);
    storePart(end, whole.outputs() - end, 1);
}

} // namespace

void storeOverTaps(Lowering& lowering, const View& target, const View& source, const std::vector<Taps>& taps,
                   Reduction reduction) {
    storeInParts(lowering, target, source, taps, reduction, 0);
}

void requireFewTaps(std::int64_t outputs, double tapsOfEach) {
    constexpr std::int64_t most = 1 << 24;
    if (!(static_cast<double>(outputs) * tapsOfEach <= most)) {
        throw Unsupported(concat("reads more than ", most, " positions along one axis"));
    }
}

} // namespace tw::network
