// Winograd's convolution, F(2x2,3x3) and F(4x4,3x3), also with a dilation or with a stride of 2.
#include "engine/compiler/families/winograd.h"
#include "engine/compiler/families/family.h"

#include <algorithm>

namespace tw {
namespace {

Fit winogradFit(const Operator& op, const ScheduleOptions& options) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    const auto suits = [&](const ConvAxis& axis) {
        return axis.kernel == 3 && axis.stride == conv->w.stride &&
               (axis.stride == 1 || (axis.stride == 2 && axis.dilation == 1));
    };
    const bool fits = conv != nullptr && conv->groups == 1 && suits(conv->h) && suits(conv->w);
    return fits && options.winograd && !op.format.hasIntegerSums() ? Fit::Yes : Fit::No;
}

std::int64_t spanOf(const Conv2d& conv, std::int64_t edge) {
    return (edge - 1) * conv.w.stride + 3;
}

std::int64_t edgeOf(const Plan& plan) {
    return plan.schedule.family == &winograd4Family ? 4 : 2;
}

/// The rows are the patches of all images, and the taps the points of a patch.
template <std::int64_t edge>
Product winogradProductOf(const Operator& op) {
    const auto& conv = std::get<Conv2d>(op.shape);
    return {.rows = conv.n * patchesAlong(conv.h, edge) * patchesAlong(conv.w, edge),
            .columns = conv.co,
            .depth = conv.ci,
            .taps = spanOf(conv, edge) * spanOf(conv, edge),
            .linear = false,
            .sumsTaps = false,
            .rowName = "patch",
            .columnName = "channel"};
}

/// Transformed inputs fill part of the second cache, unless reading the weights again would cost more than they do.
Schedule winogradBlocks(const Plan& plan, std::int64_t budget) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    schedule.blockRows = std::max<std::int64_t>(16, sizeWithin(budget / (product.taps * product.depth)));
    schedule.blockColumns = 64;
    schedule.prefetch = Prefetch::Next;
    return schedule;
}

std::vector<Schedule> winogradBlockings(const Plan& plan) {
    return {winogradBlocks(plan, secondCache / 2), winogradBlocks(plan, 2 * secondCache)};
}

std::int64_t floatsOfGains(const Plan& plan) {
    return (1 + (guardsBands(plan) ? plan.product.columns : 0)) * plan.product.depth;
}

WeightRoom winogradWeights(const Plan& plan) {
    const std::int64_t side = edgeOf(plan) + 2;
    const std::int64_t tapsApart = plan.conv().w.stride == 1 ? 5 : 0;
    const std::int64_t plane = plan.product.depth * plan.wholeVectors(plan.product.columns);
    return {.streamed = side * side * plane,
            .after = tapsApart * plane + floatsOfGains(plan) + 2,
            .before = plan.product.depth};
}

/// The transformed inputs of a block, their products, and what the guard found, in a word for each patch.
ScratchUse winogradScratch(const Plan& plan) {
    const std::int64_t depth = plan.product.depth;
    const std::int64_t stride = depth < 256 ? plan.wholeVectors(depth) : conflictFree(depth);
    return {.leftRowStride = stride,
            .leftPlane = conflictFree(plan.rows.blockExtent() * stride),
            .productPlane = conflictFree(plan.rows.blockExtent() * plan.blockWidth()),
            .otherFloats = plan.rows.blockExtent()};
}

/// The transforms, and a price for the larger weights, so that they must pay for themselves.
double transformCycles(const Plan& plan) {
    constexpr std::int64_t weightsPerCycle = 8;
    constexpr std::int64_t cyclesPerVector = 6;
    const Product& product = plan.product;
    const std::int64_t lanes = plan.target.lanes();
    const std::int64_t vectors = divideUp(product.depth, lanes) * plan.columns.parts + divideUp(product.columns, lanes);
    return static_cast<double>(product.rows * product.taps * vectors * cyclesPerVector +
                               divideUp(plan.packed().streamed, weightsPerCycle));
}

template <std::int64_t edge>
constexpr KernelFamily winogradFamily = {
    .name = edge == 2 ? "winograd2" : "winograd4",
    .fit = winogradFit,
    .productOf = winogradProductOf<edge>,
    .knobs = {.unroll = true, .rowBlocks = true, .columnBlocks = true, .tileOrder = true, .prefetch = true},
    .blockings = winogradBlockings,
    .weights = winogradWeights,
    .scratch = winogradScratch,
    .otherCycles = transformCycles,
};

} // namespace

const KernelFamily winograd2Family = winogradFamily<2>;
const KernelFamily winograd4Family = winogradFamily<4>;

WinogradLayout::WinogradLayout(const Plan& plan)
    : edge(edgeOf(plan)), stride(plan.conv().w.stride), span(spanOf(plan.conv(), edge)), side(edge + 2) {
    const WeightRoom room = winogradWeights(plan);
    zeros = plan.packed().beforeWeights;
    largestWeight = plan.packed().weights + room.streamed + room.after - 1;
    gainRows = largestWeight - 1;
    gains = gainRows - floatsOfGains(plan);
}

std::int64_t WinogradLayout::planeOfWindowTap(std::int64_t tap) const {
    const std::int64_t last = side - 1;
    if (stride == 2) {
        const std::array<std::int64_t, 3> places = {0, 1, last};
        return places.at(tap / 3) * side + places.at(tap % 3);
    }
    const std::int64_t own = side * side;
    const std::array<std::int64_t, winogradWindowTaps> planes = {
        0, own, last, own + 1, own + 2, own + 3, last * (last + 1), own + 4, own - 1};
    return planes.at(tap);
}

} // namespace tw
