#include "engine/compiler/families/plan.h"

#include "engine/compiler/families/family.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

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
    const MicroKernel::Instruction instruction = plan.micro.instruction;
    const bool fuses = instruction == MicroKernel::Floats ? plan.target.isArm() || plan.target.isa.includes(Isa::Avx2)
                                                          : instruction != MicroKernel::Pairs;
    const std::int64_t product = fuses ? 0 : 1;
    const std::int64_t held = plan.product.step == TileStep::LaneByLane ? 1 : std::min(rows, vectors);
    return rows * vectors + held + 1 + product <= plan.target.vectorRegisters();
}

Plan::Plan(const Operator& op, const Schedule& schedule, const Target& target)
    : op(op), schedule(schedule), target(target),
      micro(schedule.family->keepsWeightsNarrow ? narrowMicroKernel(op, target.isa) : MicroKernel()),
      product(schedule.family->productOf(op)) {
    product.depth = divideUp(product.depth, micro.termsPerStep());
    rows.tiles = Tiling::balanced(product.rows, schedule.tileRows);
    columns.tiles = Tiling::balanced(product.columns, schedule.tileVectors, product.columnsPerVector(target.lanes()));
    depth = depthBlocks(product.depth, schedule.family->knobs.depthBlocks ? schedule.blockDepth : product.depth);

    const std::int64_t jobs = schedule.jobs;
    const std::int64_t columnJobs = schedule.split == Split::Columns ? jobs
                                    : schedule.split == Split::Grid  ? gridColumns(jobs)
                                                                     : 1;
    columns.parts = std::min(columnJobs, columns.tiles.count());
    const std::int64_t otherJobs = schedule.split == Split::Columns ? 1 : jobs / columns.parts;
    if (schedule.split == Split::Batch || product.batchesAreLines) {
        batchParts = std::min(otherJobs, product.batches * product.groups);
    } else {
        rows.parts = std::min(otherJobs, rows.tiles.count());
    }
    rows.blockTiles = rows.blockTilesFor(schedule.blockRows);
    columns.blockTiles = columns.blockTilesFor(schedule.blockColumns);
    if (schedule.family->adjust != nullptr) {
        schedule.family->adjust(*this);
    }
}

WeightRoom panelsOf(const Plan& plan) {
    const Product& product = plan.product;
    return {plan.micro.floatsOf(
        hasOpenRows(plan.op) ? divideUp(product.columns, plan.target.lanes()) * plan.stripCells()
                             : product.groups * product.taps * product.depth * plan.wholeVectors(product.columns))};
}

bool Plan::stagesLines() const {
    return (hasPadding(op) && !schedule.family->skipsPadding) || (micro.sumsWords() && !product.linear);
}

bool Plan::mayOverwriteResidual() const {
    return op.epilogue.residual != Residual::None && product.sumsTaps && depth.count() == 1 &&
           !schedule.family->storesBareSums;
}

PackedLayout Plan::packed() const {
    if (!hasConstantWeights()) {
        return {};
    }
    // A vector more than the channels, so that the last tile can load whole vectors.
    const std::int64_t perChannel = roundUp(outputChannels() + target.lanes(), floatsPerCacheLine);
    const WeightRoom room = schedule.family->weights(*this);
    PackedLayout layout;
    const auto take = [&](std::int64_t floats) {
        return std::exchange(layout.size, layout.size + roundUp(floats, floatsPerCacheLine));
    };
    const bool sumsWords = micro.sumsWords();
    layout.bias = take(op.epilogue.bias ? perChannel : 0);
    layout.slope = take(op.epilogue.activation == Activation::PRelu ? perChannel : 0);
    layout.scales = take(op.format.hasIntegerSums() ? perChannel : 0);
    layout.zeros = take(sumsWords && op.format.zeros ? perChannel : 0);
    layout.weightSums = take(sumsWords && micro.instruction != MicroKernel::Pairs ? perChannel : 0);
    layout.ones = take(sumsWords && op.format.zeros ? target.lanes() : 0);
    layout.blockScales =
        take(micro.scalesWeights() ? divideUp(product.columns, target.lanes()) * scaleBlocks() * floatsPerBlock() : 0);
    layout.beforeWeights = take(room.before);
    layout.weights = take(room.streamed + room.after);
    layout.streamed = layout.weights + roundUp(room.streamed, floatsPerCacheLine);
    return layout;
}

ScratchLayout Plan::scratch() const {
    ScratchLayout layout{schedule.family->scratch != nullptr ? schedule.family->scratch(*this) : ScratchUse()};
    const std::int64_t planes = product.sumsTaps ? 1 : product.taps;
    layout.right = roundUp(planes * layout.leftPlane, floatsPerCacheLine);
    layout.products = layout.right + roundUp(layout.rightPlane, floatsPerCacheLine);
    layout.other = layout.products + planes * layout.productPlane;
    layout.parked = layout.other + roundUp(layout.otherFloats, floatsPerCacheLine);
    layout.size = layout.parked + (op.epilogue.hasExponential() ? target.vectorRegisters() * target.lanes() : 0);
    return layout;
}

} // namespace tw
