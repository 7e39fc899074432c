// Matmul, dense and direct convolution: cache blocks around register tiles.
#include "engine/compiler/families/family.h"

#include <algorithm>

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
    // Rows that are whole pages apart compete for the same few sets of the cache, unless they are copied.
    if (plan.product.linear && plan.product.depth % floatsPerPage == 0 && plan.product.rows > 64) {
        schedules.push_back(schedules.front());
        schedules.back().packA = true;
    }
    return schedules;
}

ScratchUse directScratch(const Plan& plan) {
    if (hasPadding(plan.op)) {
        // The input lines under a block of rows are copied, to put the padding around them.
        const auto& [n, ci, co, groups, h, w] = plan.conv();
        const std::int64_t lines = std::min(h.outputs(), divideUp(plan.rows.blockExtent() - 1, w.outputs()) + 1);
        const std::int64_t stride = w.padded() * plan.product.depth;
        return {.leftRowStride = stride, .leftPlane = ((lines - 1) * h.stride + h.reach()) * stride};
    }
    const std::int64_t stride = conflictFree(plan.depth.largest());
    return {.leftRowStride = stride,
            .leftPlane = plan.schedule.packA ? plan.rows.blockExtent() * stride : 0,
            .rightPlane = plan.schedule.packB ? plan.depth.largest() * plan.blockWidth() : 0};
}

} // namespace

const KernelFamily directFamily = {
    .name = "direct",
    .fit = [](const Operator& /*op*/, const ScheduleOptions& /*options*/) { return Fit::Yes; },
    .productOf = plainProductOf,
    .knobs = {.unroll = true,
              .rowBlocks = true,
              .columnBlocks = true,
              .depthBlocks = true,
              .blockOrder = true,
              .tileOrder = true,
              .packing = true,
              .prefetch = true,
              .prefetchOutput = true},
    .blockings = directBlockings,
    .scratch = directScratch,
};

} // namespace tw
