// GridSample: for each spatial axis, a table of offsets and one of weights, which the model works out from its grid.
#include "engine/base/text.h"
#include "engine/compiler/program/functions.h"
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

std::int64_t tapsOfMode(const std::string& mode) {
    static const std::map<std::string, std::int64_t> taps = {
        {"nearest", 1}, {"linear", 2}, {"bilinear", 2}, {"cubic", 4}, {"bicubic", 4}};
    if (!taps.contains(mode)) {
        throw Unsupported(concat("has the unknown mode '", mode, "'"));
    }
    return taps.at(mode);
}

Formula weightAt(const Formula& distance, std::int64_t taps) {
    constexpr double a = -0.75;
    return taps == 1   ? 1 + 0 * distance
           : taps == 2 ? 1 - distance
                       : ifLess(1, distance, polynomial(distance, {-4 * a, 8 * a, -5 * a, a}),
                                polynomial(distance, {1, 0, -(a + 3), a + 2}));
}

/// Mirrors a place back and forth until it lies from `low` to `low + span`.
Formula reflected(const Formula& place, double low, const Formula& span) {
    const Formula distance = absolute(place - low);
    const Formula phase = distance - roundedDown(distance / (2 * span)) * (2 * span);
    return ifLess(0, span, atMost(phase, 2 * span - phase) + low, 0);
}

struct SampledAxis {
    /// Each [sample, places..., tap].
    View offsets, weights;
};

SampledAxis sampledAxis(Lowering& lowering, const View& source, const View& grid, std::size_t axis, std::int64_t taps) {
    const NodeView view = lowering.node();
    const std::string padding = view.text("padding_mode", "zeros");
    view.require(padding == "zeros" || padding == "border" || padding == "reflection", "has an unknown padding_mode");
    view.require(view.isAtLeast(source.shape[axis], 1), "samples an empty tensor");
    const bool aligned = view.integer("align_corners", 0) != 0;
    const std::size_t last = grid.shape.size() - 1;
    Shape shape = grid.shape;
    shape[last] = taps;

    // The grid lists its coordinates from the last axis on.
    const Formula given = sliced(grid, last, static_cast<std::int64_t>(last - axis), 1);
    const Formula size = convert(whole(source.shape[axis]), grid.type);
    Formula place = aligned ? (given + 1) * 0.5 * (size - 1) : ((given + 1) * size - 1) * 0.5;
    const auto padded = [&](const Formula& at) {
        return padding == "border"  ? atMost(atLeast(at, 0), size - 1)
               : padding == "zeros" ? at
                                    : reflected(at, aligned ? 0 : -0.5, aligned ? size - 1 : size);
    };
    place = taps == 4 ? place : padded(place);
    const Formula first = taps == 1 ? rounded(place) : roundedDown(place) - (taps == 4 ? 1 : 0);
    const Formula tap = first + convert(positionsAlong(shape, last), grid.type);
    const Formula pixel = convert(padded(tap), ElementType::I64);
    const Formula inside = atMost(atLeast(pixel, 0), whole(source.shape[axis] - 1));
    const Formula weight = weightAt(absolute(place - tap), taps);
    const Axes order = rowMajor(shape.size());
    const View offsets = lowering.allocate(shape, order, ElementType::I64);
    lowering.store(offsets, inside * whole(source.strides[axis]));
    return {offsets,
            lowering.dense({padding == "zeros" ? select(equal(pixel, inside), weight, 0) : weight, shape}, order)};
}

} // namespace

void lowerGridSample(Lowering& lowering) {
    const std::int64_t taps = tapsOfMode(lowering.node().text("mode", "linear"));
    const View source = lowering.storedInput(0);
    const View grid = lowering.storedInput(1);
    const std::size_t rank = source.shape.size();
    LoopNest nest{.target = lowering.allocateOutput(Operand(source).order()), .reducedExtents = Shape(rank - 2, taps)};
    View pixels = source;
    pixels.shape = joined(nest.target.shape, nest.reducedExtents);
    pixels.strides = joined(std::span(source.strides).first(2), Shape(pixels.shape.size() - 2));
    Formula weight = 1;
    for (std::size_t axis = 2; axis < rank; ++axis) {
        auto [offsets, weights] = sampledAxis(lowering, source, grid, axis, taps);
        Shape strides = joined(Shape{offsets.strides[0], 0}, {offsets.strides.begin() + 1, offsets.strides.end() - 1});
        strides.resize(pixels.shape.size());
        strides[rank + axis - 2] = 1;
        pixels.lookups.push_back({offsets.buffer, strides});
        weight = weight * View{weights.buffer, pixels.shape, strides, 0, weights.type};
    }
    // A tap in the padding must not bring in the infinity of the pixel that stands in for it.
    nest.term = select(equal(weight, 0), 0, weight * pixels);
    nest.result = total(nest.term.type());
    lowering.add(nest);
    lowering.setOutput(nest.target);
}

} // namespace tw::network
