#include "engine/compiler/families/plan.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

/// An odd number of cache lines, so that rows or planes at this distance spread over all the cache's sets.
std::int64_t conflictFree(std::int64_t floats) {
    return (divideUp(floats, floatsPerCacheLine) | 1) * floatsPerCacheLine;
}

std::int64_t gridColumns(std::int64_t jobs) {
    std::int64_t columns = 1;
    for (std::int64_t divisor = 2; divisor * divisor <= jobs; ++divisor) {
        columns = jobs % divisor == 0 ? divisor : columns;
    }
    return columns;
}

} // namespace

std::int64_t Partition::blockTilesFor(std::int64_t elements) const {
    const std::int64_t blocks = divideUp(partTiles(), divideUp(elements, tiles.largest()));
    return divideUp(partTiles(), blocks);
}

Tiling depthBlocks(std::int64_t depth, std::int64_t blockDepth) {
    constexpr std::int64_t deepestUnroll = 8;
    return Tiling::uniform(depth, roundUp(divideUp(depth, divideUp(depth, blockDepth)), deepestUnroll));
}

bool fitsRegisters(const Plan& plan) {
    const std::int64_t rows = plan.rows.tiles.largest();
    const std::int64_t vectors = plan.tileVectors();
    const std::int64_t product =
        plan.target.isArm() || plan.target.isa.includes(Isa::Avx2) ? 0 : 1; // without FMA, the product needs one too
    const std::int64_t held = plan.schedule.algorithm == Algorithm::Depthwise ? 1 : std::min(rows, vectors);
    return rows * vectors + held + 1 + product <= plan.target.vectorRegisters();
}

Plan::Plan(const Operator& op, const Schedule& schedule, const Target& target)
    : op(op), schedule(schedule), target(target), product(productOf(op, schedule.algorithm)) {
    // A dot product's vectors run along the depth, so each of its accumulators is one column.
    const std::int64_t columnsPerVector = schedule.algorithm == Algorithm::Dot ? 1 : target.lanes();
    rows.tiles = Tiling::balanced(product.rows, schedule.tileRows);
    columns.tiles = Tiling::balanced(product.columns, schedule.tileVectors, columnsPerVector);
    depth = depthBlocks(product.depth, schedule.algorithm == Algorithm::Direct ? schedule.blockDepth : product.depth);

    const std::int64_t jobs = schedule.jobs;
    const std::int64_t columnJobs = schedule.split == Split::Columns ? jobs
                                    : schedule.split == Split::Grid  ? gridColumns(jobs)
                                                                     : 1;
    columns.parts = std::min(columnJobs, columns.tiles.count());
    const std::int64_t otherJobs = schedule.split == Split::Columns ? 1 : jobs / columns.parts;
    if (schedule.split == Split::Batch || schedule.algorithm == Algorithm::Depthwise) {
        batchParts = std::min(otherJobs, product.batches * product.groups);
    } else {
        rows.parts = std::min(otherJobs, rows.tiles.count());
    }
    rows.blockTiles = rows.blockTilesFor(schedule.blockRows);
    // The knob's values are for the columns of one group, and small groups lie side by side.
    const bool smallGroups = schedule.algorithm == Algorithm::Depthwise && conv().ci + conv().co > 2 * conv().groups;
    columns.blockTiles = smallGroups ? columns.partTiles() : columns.blockTilesFor(schedule.blockColumns);
}

std::int64_t Plan::tileVectors() const {
    return divideUp(columns.tiles.largest(), schedule.algorithm == Algorithm::Dot ? 1 : target.lanes());
}

std::int64_t Plan::outputChannels() const {
    return product.groups * product.columns;
}

bool Plan::stagesInput() const {
    return schedule.algorithm == Algorithm::Direct && hasPadding(op);
}

std::int64_t Plan::stagedLines() const {
    const ConvAxis& height = conv().h;
    const std::int64_t outputLines =
        std::min(height.outputs(), divideUp(rows.blockExtent() - 1, conv().w.outputs()) + 1);
    return (outputLines - 1) * height.stride + height.reach();
}

std::int64_t Plan::planeOfWindowTap(std::int64_t tap) const {
    const std::int64_t last = winogradEdge(schedule.algorithm) + 1;
    const std::int64_t own = product.taps;
    const std::array<std::int64_t, winogradWindowTaps> planes = {
        0, own, last, own + 1, own + 2, own + 3, last * (last + 1), own + 4, own - 1};
    return planes.at(tap);
}

bool Plan::guardsBands() const {
    constexpr std::int64_t mostBands = 16;
    return product.depth <= mostBands;
}

PackedLayout Plan::packed() const {
    if (!hasConstantWeights()) {
        return {};
    }
    // A vector more than the channels, so that the last tile can load whole vectors.
    const std::int64_t perChannel = roundUp(outputChannels() + target.lanes(), floatsPerCacheLine);
    PackedLayout layout;
    layout.slope = layout.bias + (op.epilogue.bias ? perChannel : 0);
    layout.zeros = layout.slope + (op.epilogue.activation == Activation::PRelu ? perChannel : 0);
    layout.weights = layout.zeros + (isWinograd(schedule.algorithm) ? roundUp(product.depth, floatsPerCacheLine) : 0);
    const std::int64_t weights = schedule.algorithm == Algorithm::Dot
                                     ? product.columns * wholeVectors(product.depth)
                                     : product.groups * product.taps * product.depth * wholeVectors(product.columns);
    layout.size = layout.streamed = layout.weights + roundUp(weights, floatsPerCacheLine);
    if (isWinograd(schedule.algorithm)) {
        constexpr std::int64_t tapsOffTheCorners = 5;
        layout.gains =
            layout.weights + (product.taps + tapsOffTheCorners) * product.depth * wholeVectors(product.columns);
        layout.gainRows = layout.gains + (1 + (guardsBands() ? product.columns : 0)) * product.depth;
        layout.largestWeight = layout.gainRows + 1;
        layout.size = roundUp(layout.largestWeight + 1, floatsPerCacheLine);
    }
    return layout;
}

ScratchLayout Plan::scratch() const {
    ScratchLayout layout;
    const std::int64_t blockWidth = columns.blockTiles * wholeVectors(columns.tiles.largest());
    std::int64_t planes = 1;
    if (isWinograd(schedule.algorithm)) {
        planes = product.taps;
        layout.leftRowStride = product.depth < 256 ? wholeVectors(product.depth) : conflictFree(product.depth);
        layout.leftPlane = conflictFree(rows.blockExtent() * layout.leftRowStride);
        layout.productRowStride = blockWidth;
        layout.productPlane = conflictFree(rows.blockExtent() * blockWidth);
    } else if (schedule.algorithm == Algorithm::Dot) {
        layout.rightPlane = hasConstantWeights() ? 0 : product.columns * wholeVectors(product.depth);
    } else if (stagesInput()) {
        layout.leftRowStride = conv().w.padded() * product.depth;
        layout.leftPlane = stagedLines() * layout.leftRowStride;
    } else {
        layout.leftRowStride = conflictFree(depth.largest());
        layout.leftPlane = schedule.packA ? rows.blockExtent() * layout.leftRowStride : 0;
        layout.rightPlane = schedule.packB ? depth.largest() * blockWidth : 0;
    }
    layout.right = roundUp(planes * layout.leftPlane, floatsPerCacheLine);
    layout.products = layout.right + roundUp(layout.rightPlane, floatsPerCacheLine);
    layout.findings = layout.products + planes * layout.productPlane;
    layout.size =
        layout.findings + (isWinograd(schedule.algorithm) ? roundUp(rows.blockExtent(), floatsPerCacheLine) : 0);
    return layout;
}

} // namespace tw
