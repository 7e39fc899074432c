// Attention: a block of queries meets the keys one block at a time, so the scratch does not grow with either.
#include "engine/compiler/families/attention.h"

#include "engine/compiler/families/family.h"

namespace tw {
namespace {

std::vector<Schedule> attentionBlockings(const Plan& plan) {
    Schedule schedule = plan.schedule;
    schedule.blockRows = 192;
    schedule.blockColumns = 384;
    // The rows of one head lie far apart, and compete for a few sets of the cache.
    constexpr std::int64_t queriesWorthACopy = 100;
    schedule.packB = plan.product.columns >= queriesWorthACopy;
    schedule.prefetch = schedule.packB && plan.product.rows > schedule.blockRows ? Prefetch::Next : Prefetch::None;
    return {schedule};
}

/// The copy of a block of keys and values, a block's tiles of queries, and for one of them a block of scores and the
/// last factors.
ScratchUse attentionScratch(const Plan& plan) {
    const std::int64_t width = plan.wholeVectors(plan.columns.tiles.largest());
    const auto& attention = std::get<Attention>(plan.op.shape);
    const std::int64_t stride = conflictFree(plan.wholeVectors(attention.depth) + attention.valueDepth);
    return {.leftRowStride = stride,
            .leftPlane = plan.schedule.packB ? plan.rows.blockExtent() * stride : 0,
            .rightPlane = plan.columns.blockTiles * floatsOfQueryTile(plan),
            .productPlane = roundUp((plan.rows.blockExtent() + spareScoreRows) * width, floatsPerCacheLine),
            .otherFloats = width};
}

/// The jobs share the tiles of all heads, however many a call has.
void shareTiles(Plan& plan) {
    plan.batchParts = plan.schedule.jobs;
    plan.rows.parts = plan.columns.parts = 1;
    plan.columns.blockTiles = plan.columns.blockTilesFor(plan.schedule.blockColumns);
    plan.rows.blockTiles = plan.rows.blockTilesFor(plan.schedule.blockRows);
}

} // namespace

const KernelFamily attentionFamily = {
    .name = "streaming",
    .fit =
        [](const Operator& op, const ScheduleOptions& /*options*/) {
            return std::holds_alternative<Attention>(op.shape) ? Fit::Alone : Fit::No;
        },
    .productOf = plainProductOf,
    .knobs = {.unroll = true, .rowBlocks = true, .columnBlocks = true, .packing = true, .prefetch = true},
    .blockings = attentionBlockings,
    .scratch = attentionScratch,
    .adjust = shareTiles,
};

} // namespace tw
