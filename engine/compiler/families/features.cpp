#include "engine/compiler/families/features.h"

#include "engine/compiler/families/family.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

constexpr double fmaLatency = 5;
constexpr double cyclesToFinishAccumulator = 1.5;
constexpr double cyclesToStartTile = 12;
constexpr double streamedFloatsPerCycle = 1.5;

double real(std::int64_t value) {
    return static_cast<double>(value);
}

double stepCycles(double rows, double vectors, TileStep step) {
    const double fmas = rows * vectors;
    const double loads = rows + vectors;
    // Ties go to the tile that loads fewer bytes, or that walks fewer of the input's pixels at once.
    const double tieBreak =
        step == TileStep::LaneByLane ? rows * rows / 50 + vectors / 10 : (rows + 2.5 * vectors) / 25;
    return std::max({fmas / 2, loads / 2, (fmas + loads) / 4, fmaLatency}) + tieBreak;
}

/// Cycles that the register tiles take for one step of the depth, on a core with two FMA and two load units.
double tileCycles(const Plan& plan) {
    const std::int64_t lanes = plan.target.lanes();
    double cycles = 0;
    for (const TileRun& rows : plan.rows.tiles.runs) {
        for (const TileRun& columns : plan.columns.tiles.runs) {
            const std::int64_t vectors = divideUp(columns.size, plan.product.columnsPerVector(lanes));
            cycles += real(rows.count * columns.count) * stepCycles(real(rows.size), real(vectors), plan.product.step);
        }
    }
    return plan.product.step == TileStep::DotProduct ? cycles / real(lanes) : cycles;
}

} // namespace

double estimatedCycles(const Plan& plan) {
    const Product& product = plan.product;
    const double tiles = real(plan.rows.tiles.count() * plan.columns.tiles.count());
    const double accumulators = real(plan.rows.tiles.largest() * plan.tileVectors());
    const double finishing = cyclesToFinishAccumulator * (product.step == TileStep::DotProduct ? 3 : 1);
    const double passes = real(product.sumsTaps ? plan.depth.count() : product.taps);
    double cycles = tileCycles(plan) * real(product.taps * product.depth) +
                    passes * tiles * (cyclesToStartTile + accumulators * finishing);
    if (plan.schedule.family->shareOfProducts != nullptr) {
        cycles *= plan.schedule.family->shareOfProducts(plan);
    }
    cycles = std::max(cycles * real(product.batches * product.groups),
                      real(plan.packed().streamed) / streamedFloatsPerCycle) +
             cycles * 1e-3;
    if (plan.schedule.family->otherCycles != nullptr) {
        cycles += plan.schedule.family->otherCycles(plan);
    }
    const double largestShare = real(plan.rows.partTiles() * plan.columns.partTiles()) / tiles *
                                real(divideUp(product.batches * product.groups, plan.batchParts)) /
                                real(product.batches * product.groups);
    return cycles * largestShare;
}

std::vector<float> featuresOf(const Plan& plan) {
    const Schedule& schedule = plan.schedule;
    const Product& product = plan.product;
    const std::int64_t tileRows = plan.rows.tiles.largest();
    const std::int64_t summed = plan.depth.largest() * (product.sumsTaps ? product.taps : 1);
    const std::int64_t blockRows = plan.rows.blockExtent();
    const std::int64_t blockColumns = plan.columns.blockExtent();
    const double idealCycles = real(flopOf(plan.op)) / (4.0 * plan.target.lanes());
    const auto scale = [](std::int64_t count) { return std::log2(real(count) + 1); };
    const auto flag = [](bool set) { return set ? 1.0 : 0.0; };

    const std::vector<double> features = {
        std::log2(estimatedCycles(plan) / idealCycles),
        real(positionOf(schedule.family)),
        // The register tile, and what its tails waste.
        real(tileRows),
        real(plan.tileVectors()),
        real(tileRows * plan.tileVectors()) / plan.target.vectorRegisters(),
        real(tileRows * plan.tileVectors()) / real(tileRows + plan.tileVectors()),
        real(product.rows * product.columns) / (2.0 * plan.target.lanes()) / tileCycles(plan),
        real(schedule.unroll),
        // Footprints: one tile's operands, one block's operands and results, and all that a job touches.
        scale(summed),
        scale(summed * tileRows),
        scale(summed * plan.columns.tiles.largest()),
        scale(plan.depth.largest() * blockRows),
        scale(summed * blockColumns),
        scale(blockRows * blockColumns),
        scale(plan.scratch().size),
        scale(plan.packed().streamed),
        // How often an operand is used again, and how often it is read anew.
        scale(plan.rows.blockTiles),
        scale(plan.columns.blockTiles),
        scale(plan.rows.blocksPerPart()),
        scale(plan.columns.blocksPerPart()),
        scale(plan.depth.count()),
        flag(schedule.blockOrder == Order::Rows),
        flag(schedule.tileOrder == Order::Rows),
        flag(schedule.packA),
        flag(schedule.packB || plan.hasConstantWeights()),
        real(static_cast<int>(schedule.prefetch)),
        flag(schedule.prefetchOutput),
        real(plan.jobs()),
        real(plan.columns.parts),
        // The problem itself, for telling tasks apart.
        scale(product.rows),
        scale(product.columns),
        scale(product.depth),
        scale(product.taps),
    };
    return {features.begin(), features.end()};
}

} // namespace tw
