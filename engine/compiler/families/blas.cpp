// Products by cblas_sgemm, which reaches matrix units that have no public instructions.
#include "engine/compiler/families/blas.h"

#include "engine/compiler/families/family.h"
#include "engine/trial/blas.h"

#include <algorithm>

namespace tw {
namespace {

/// Of what a job copies for one call: windows of the input, or weights.
constexpr std::int64_t mostCopiedFloats = 1 << 22;

std::int64_t termsOfSum(const Product& product) {
    return product.taps * product.depth;
}

Fit blasFit(const Operator& op, const ScheduleOptions& options) {
    // Kernels with open rows share their weights with the other families', which keep narrow ones narrow.
    const bool hasFloats = op.format.type == Precision::F32 || (!op.format.hasIntegerWeights() && !hasOpenRows(op));
    return options.blas && hasFloats && !std::holds_alternative<Attention>(op.shape) ? Fit::Yes : Fit::No;
}

/// BLAS does best with the largest call. A copy, and the sums that await the epilogue, do best in the second cache.
std::vector<Schedule> blasBlockings(const Plan& plan) {
    constexpr std::int64_t leastExtent = 128;
    const Product& product = plan.product;
    Schedule cached = plan.schedule;
    if (hasOpenRows(plan.op)) {
        cached.blockColumns = std::max(leastExtent, sizeWithin(secondCache / product.depth));
    } else {
        cached.blockRows =
            std::max(leastExtent, sizeWithin(secondCache / std::max(termsOfSum(product), product.columns)));
    }
    return {plan.schedule, cached};
}

/// The only register tile is the epilogue's, so it is no choice.
void fixTileAndLimitCopies(Plan& plan) {
    constexpr std::int64_t epilogueVectors = 4;
    if (Schedule fixed = plan.schedule; fixed.tileRows != 1 || fixed.tileVectors != epilogueVectors) {
        fixed.tileRows = 1;
        fixed.tileVectors = epilogueVectors;
        plan = Plan(plan.op, fixed, plan.target);
    } else if (hasOpenRows(plan.op) || !plan.product.linear) {
        Partition& copied = hasOpenRows(plan.op) ? plan.columns : plan.rows;
        const std::int64_t most = mostCopiedFloats / (termsOfSum(plan.product) * copied.tiles.largest());
        copied.blockTiles = std::clamp<std::int64_t>(most, 1, copied.blockTiles);
    }
}

WeightRoom blasWeights(const Plan& plan) {
    const Product& product = plan.product;
    return hasOpenRows(plan.op) ? panelsOf(plan)
                                : WeightRoom{product.groups * termsOfSum(product) * blasWeightStride(product)};
}

ScratchUse blasScratch(const Plan& plan) {
    const std::int64_t terms = termsOfSum(plan.product);
    return {.leftRowStride = terms,
            .leftPlane = plan.product.linear ? 0 : plan.rows.blockExtent() * terms,
            .rightPlane = hasOpenRows(plan.op) ? terms * conflictFree(plan.blockWidth()) : 0};
}

} // namespace

const KernelFamily blasFamily = {
    .name = blasAlgorithm,
    .fit = blasFit,
    .productOf = plainProductOf,
    .knobs = {.rowBlocks = true, .columnBlocks = true},
    .blockings = blasBlockings,
    .weights = blasWeights,
    .scratch = blasScratch,
    .adjust = fixTileAndLimitCopies,
    .storesBareSums = true,
};

} // namespace tw
