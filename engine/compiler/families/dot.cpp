// Products with very few columns or rows.
#include "engine/compiler/families/family.h"

#include <algorithm>

namespace tw {
namespace {

Fit dotFit(const Operator& op, const ScheduleOptions& options) {
    const Product product = plainProductOf(op);
    const std::int64_t lanes = options.target.lanes();
    // With one or two rows the weights' way from memory is the limit, and dot products read several streams at once.
    const bool narrow = product.columns < 2 * lanes || (product.rows <= 2 && !std::holds_alternative<Matmul>(op.shape));
    const bool plain = product.linear && product.groups == 1 && !hasOpenRows(op) && op.format.type == Precision::F32;
    return plain && narrow && product.depth >= lanes ? Fit::Yes : Fit::No;
}

Product dotProductOf(const Operator& op) {
    Product product = plainProductOf(op);
    product.step = TileStep::DotProduct;
    return product;
}

std::vector<Schedule> dotBlockings(const Plan& plan) {
    // Each column is a stream from memory, and cores follow only a few at full speed.
    Schedule fewStreams = plan.schedule;
    fewStreams.tileVectors = std::min<std::int64_t>(fewStreams.tileVectors, 5);
    return {plan.schedule, fewStreams};
}

/// [column][depth in whole vectors]
WeightRoom dotWeights(const Plan& plan) {
    return {plan.product.columns * plan.wholeVectors(plan.product.depth)};
}

/// A matmul's B gets that layout in each call.
ScratchUse dotScratch(const Plan& plan) {
    return {.rightPlane = plan.hasConstantWeights() ? 0 : dotWeights(plan).streamed};
}

} // namespace

const KernelFamily dotFamily = {
    .name = "dot",
    .fit = dotFit,
    .productOf = dotProductOf,
    .knobs = {.unroll = true},
    .blockings = dotBlockings,
    .weights = dotWeights,
    .scratch = dotScratch,
};

} // namespace tw
