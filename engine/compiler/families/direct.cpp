// Matmul, dense and direct convolution: cache blocks around register tiles, with a family for each kind of number.
#include "engine/compiler/families/family.h"

#include <algorithm>
#include <numeric>

namespace tw {
namespace {

/// A panel of weights stays in the first cache while a block of rows passes it from the second.
Schedule panelResident(const Plan& plan) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    const std::int64_t width = plan.wholeVectors(plan.columns.tiles.largest());
    schedule.blockDepth = std::max<std::int64_t>(32, sizeWithin(firstCache / (width * product.taps)));
    const std::int64_t depth = std::min(product.depth, schedule.blockDepth);
    schedule.blockRows = sizeWithin(secondCache / 2 / (product.linear ? depth : product.depth * 4));
    schedule.blockColumns = plan.hasConstantWeights() ? product.columns : sizeWithin(4 * secondCache / depth);
    schedule.blockOrder = product.linear && !plan.hasConstantWeights() ? Order::Columns : Order::Rows;
    schedule.prefetch = plan.packed().size > secondCache / 2 ? Prefetch::Next : Prefetch::None;
    return schedule;
}

/// A tile's rows stay in the first cache while a block of weights passes them from the second.
Schedule rowsResident(const Plan& plan) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    schedule.blockDepth = std::max<std::int64_t>(32, sizeWithin(firstCache / 8 / product.taps));
    const std::int64_t depth = std::min(product.depth, schedule.blockDepth) * product.taps;
    schedule.blockColumns = sizeWithin(secondCache / 2 / depth);
    schedule.blockRows = product.linear ? product.rows : sizeWithin(secondCache / 8 / product.depth);
    schedule.tileOrder = Order::Rows;
    schedule.prefetch = plan.packed().size > secondCache / 2 ? Prefetch::Next : Prefetch::None;
    return schedule;
}

std::vector<Schedule> directBlockings(const Plan& plan) {
    constexpr std::int64_t floatsPerPage = 4096 / 4;
    std::vector<Schedule> schedules = {panelResident(plan), rowsResident(plan)};
    // Whole sums are stored only once, at the price of a panel that comes from the second cache.
    if (Schedule whole = schedules.front(); plan.product.linear && whole.blockDepth < plan.product.depth) {
        whole.blockDepth = plan.product.depth;
        whole.blockRows = std::max<std::int64_t>(32, secondCache / 2 / plan.product.depth);
        schedules.insert(schedules.begin() + 1, whole);
    }
    // Rows that are whole pages apart compete for the same few sets of the cache, unless they are copied.
    if (plan.product.linear && plan.product.depth % floatsPerPage == 0 && plan.product.rows > 64) {
        schedules.push_back(schedules.front());
        schedules.back().packA = true;
    }
    return schedules;
}

/// Scaling a weight costs as much as using it for several rows, so for many rows a panel is widened only once.
std::vector<Schedule> wideningBlockings(const Plan& plan) {
    constexpr std::int64_t fewRows = 8;
    if (!plan.micro.scalesWeights()) {
        return directBlockings(plan);
    }
    Schedule inScratch = panelResident(plan);
    inScratch.packB = true;
    inScratch.blockColumns = 1;
    inScratch.prefetch = Prefetch::None;
    Schedule inRegisters = plan.schedule;
    // Each vector's factors take two registers.
    inRegisters.tileVectors = std::min<std::int64_t>(inRegisters.tileVectors, plan.target.vectorRegisters() / 4);
    inRegisters.unroll = 4;
    inRegisters.prefetch = Prefetch::Ahead;
    return plan.product.rows > fewRows ? std::vector{inScratch, inRegisters} : std::vector{inRegisters, inScratch};
}

/// A block of the depth starts where a block of scales does.
void alignDepthWithScales(Plan& plan) {
    if (plan.scaleBlocks() > 1) {
        plan.depth = Tiling::uniform(plan.product.depth, roundUp(plan.depth.largest(), plan.scaleBlock()));
    }
}

/// Sums are never left half done, so a block of rows, as words, and a panel of the whole depth share the second cache.
std::vector<Schedule> integerBlockings(const Plan& plan) {
    Schedule panels = plan.schedule;
    const std::int64_t wordsPerRow = plan.product.depth * (plan.product.linear ? 1 : 2);
    panels.blockRows = std::max<std::int64_t>(32, sizeWithin(secondCache / 2 / wordsPerRow));
    const bool isSmall = plan.packed().size <= firstCache / 2;
    panels.prefetch = isSmall ? Prefetch::None : plan.product.rows > 8 ? Prefetch::Next : Prefetch::Ahead;
    panels.prefetchOutput = false;
    Schedule rows = panels;
    rows.tileOrder = Order::Rows;
    rows.blockRows = std::max<std::int64_t>(32, sizeWithin(firstCache / 4 / wordsPerRow));
    return isSmall ? std::vector{rows, panels} : std::vector{panels, rows};
}

ScratchUse directScratch(const Plan& plan) {
    // Where the weights have zeros, each row has the sum of its terms.
    const bool sumsWords = plan.micro.sumsWords();
    const std::int64_t rowSums = sumsWords && plan.op.format.zeros ? plan.rows.blockExtent() : 0;
    if (plan.stagesLines()) {
        const auto& [n, ci, co, groups, h, w] = plan.conv();
        const std::int64_t lines = std::min(h.outputs(), divideUp(plan.rows.blockExtent() - 1, w.outputs()) + 1);
        const std::int64_t stride = w.padded() * plan.product.depth;
        return {.leftRowStride = stride,
                .leftPlane = ((lines - 1) * h.stride + h.reach()) * stride,
                .otherFloats = rowSums};
    }
    const std::int64_t stride = conflictFree(plan.depth.largest());
    return {.leftRowStride = stride,
            .leftPlane = plan.schedule.packA || sumsWords ? plan.rows.blockExtent() * stride : 0,
            .rightPlane = plan.schedule.packB ? plan.depth.largest() * plan.blockWidth() : 0,
            .otherFloats = rowSums};
}

const KernelFamily* directFamilyFor(const NumberFormat& format) {
    return format.type == Precision::F32 ? &directFamily : format.hasIntegerSums() ? &integerFamily : &wideningFamily;
}

template <const KernelFamily* family>
Fit directFit(const Operator& op, const ScheduleOptions& /*options*/) {
    return directFamilyFor(op.format) == family ? Fit::Yes : Fit::No;
}

Fit unpaddedFit(const Operator& op, const ScheduleOptions& /*options*/) {
    return hasPadding(op) && !op.format.hasIntegerSums() ? Fit::Yes : Fit::No;
}

/// Before the weights lies a pixel of zeros.
WeightRoom panelsAndZeros(const Plan& plan) {
    return {.streamed = panelsOf(plan).streamed, .before = plan.product.depth};
}

/// A tap at the border has a cost of its own, so it gets a deep block: only its own weights stay in the first cache.
std::vector<Schedule> unpaddedBlockings(const Plan& plan) {
    Schedule deep = panelResident(plan);
    deep.blockDepth = sizeWithin(firstCache / 2 / plan.wholeVectors(plan.columns.tiles.largest()));
    deep.blockRows = sizeWithin(secondCache / 2 / std::min(plan.product.depth, deep.blockDepth) / plan.conv().h.stride);
    return {deep, panelResident(plan), rowsResident(plan)};
}

double stagingCycles(const Plan& plan) {
    constexpr std::int64_t cyclesPerVector = 2;
    const std::int64_t floats = plan.stagesLines() ? plan.scratch().leftPlane * plan.rows.blocksPerPart() : 0;
    return static_cast<double>(plan.product.batches * plan.product.groups * plan.jobs() * cyclesPerVector *
                               divideUp(floats, plan.target.lanes()));
}

/// The share of an axis's taps that tiles of so many outputs compute, since they reach the image for one of those.
double shareOfTaps(const ConvAxis& axis, std::int64_t tile) {
    const std::int64_t grain = std::gcd(tile, axis.outputs());
    const auto outputsBefore = [&](std::int64_t edge) {
        return std::min(divideUp(std::max<std::int64_t>(edge, 0), axis.stride), axis.outputs());
    };
    std::int64_t computed = 0;
    for (std::int64_t start = axis.padBefore; start > axis.padBefore - axis.reach(); start -= axis.dilation) {
        const std::int64_t first = outputsBefore(start);
        const std::int64_t end = outputsBefore(start + axis.size);
        computed +=
            first < end ? std::min(roundUp(end, grain) - first / grain * grain + tile - grain, axis.outputs()) : 0;
    }
    return static_cast<double>(computed) / static_cast<double>(axis.kernel * axis.outputs());
}

/// Each line has a tile at either side, which tests every tap.
double borderCycles(const Plan& plan) {
    constexpr std::int64_t cyclesPerTap = 6;
    const Product& product = plan.product;
    const Conv2d& conv = plan.conv();
    const std::int64_t tests = 2 * conv.n * conv.groups * conv.h.outputs() * plan.columns.tiles.count() * product.taps;
    return static_cast<double>(tests * cyclesPerTap);
}

double shareInImage(const Plan& plan) {
    return shareOfTaps(plan.conv().h, 1) * shareOfTaps(plan.conv().w, plan.rows.tiles.largest());
}

constexpr FamilyKnobs directKnobs = {.unroll = true,
                                     .rowBlocks = true,
                                     .columnBlocks = true,
                                     .depthBlocks = true,
                                     .blockOrder = true,
                                     .tileOrder = true,
                                     .packing = true,
                                     .prefetch = true,
                                     .prefetchOutput = true};

} // namespace

const KernelFamily directFamily = {
    .name = "direct",
    .fit = directFit<&directFamily>,
    .productOf = plainProductOf,
    .knobs = directKnobs,
    .blockings = directBlockings,
    .scratch = directScratch,
    .otherCycles = stagingCycles,
};

const KernelFamily wideningFamily = {
    .name = "widening",
    .fit = directFit<&wideningFamily>,
    .productOf = plainProductOf,
    .knobs = directKnobs,
    .blockings = wideningBlockings,
    .scratch = directScratch,
    .adjust = alignDepthWithScales,
    .otherCycles = stagingCycles,
    .keepsWeightsNarrow = true,
};

const KernelFamily unpaddedFamily = {
    .name = "unpadded",
    .fit = unpaddedFit,
    .productOf = plainProductOf,
    .knobs = directKnobs,
    .blockings = unpaddedBlockings,
    .weights = panelsAndZeros,
    .otherCycles = borderCycles,
    .shareOfProducts = shareInImage,
    .keepsWeightsNarrow = true,
    .skipsPadding = true,
};

const KernelFamily integerFamily = {
    .name = "integer",
    .fit = directFit<&integerFamily>,
    .productOf = plainProductOf,
    .knobs = {.unroll = true,
              .rowBlocks = true,
              .columnBlocks = true,
              .tileOrder = true,
              .prefetch = true,
              .prefetchOutput = true},
    .blockings = integerBlockings,
    .scratch = directScratch,
    .keepsWeightsNarrow = true,
};

} // namespace tw
