// Convolution with one channel in each group, or so few that a vector holds several groups.
#include "engine/compiler/families/family.h"

namespace tw {
namespace {

Fit depthwiseFit(const Operator& op, const ScheduleOptions& options) {
    // The kernel unrolls a line of the window, and has one variant for each way it meets the border.
    constexpr std::int64_t widestWindow = 31;
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    if (conv == nullptr || conv->groups == 1 || conv->w.kernel > widestWindow) {
        return Fit::No;
    }
    // It sums integers in float32, which is exact for so many products of bytes.
    constexpr std::int64_t mostExactTerms = (1 << 24) / (255 * 255);
    if (op.format.hasIntegerSums() && termsOf(op) > mostExactTerms) {
        return Fit::No;
    }
    if (conv->groups == conv->ci && conv->groups == conv->co) {
        return Fit::Alone;
    }
    // Whole groups must fill a vector of outputs, and their inputs at most two.
    const std::int64_t outputs = conv->co / conv->groups;
    const int lanes = options.target.lanes();
    return outputs < lanes && lanes % outputs == 0 && conv->ci <= 2 * conv->co ? Fit::Yes : Fit::No;
}

Product depthwiseProductOf(const Operator& op) {
    const auto& conv = std::get<Conv2d>(op.shape);
    return {.batches = conv.n * conv.h.outputs(),
            .rows = conv.w.outputs(),
            .columns = conv.co,
            .depth = conv.ci / conv.groups,
            .taps = conv.h.kernel * conv.w.kernel,
            .linear = false,
            .batchesAreLines = true,
            .step = TileStep::LaneByLane,
            .batchName = "output_line",
            .rowName = "pixel",
            .columnName = "channel"};
}

std::vector<Schedule> depthwiseBlockings(const Plan& plan) {
    Schedule channelsInside = plan.schedule;
    channelsInside.tileOrder = Order::Rows;
    Schedule prefetching = channelsInside;
    prefetching.prefetch = Prefetch::Ahead;
    channelsInside.prefetchOutput = false;
    // A wide window uses each input so often that a few channels of its lines should stay in the first cache.
    Schedule fewChannels = channelsInside;
    fewChannels.tileRows = plan.target.vectorRegisters() * 3 / 8;
    fewChannels.tileVectors = 2;
    fewChannels.blockColumns = 32;
    if (plan.conv().w.kernel >= 5) {
        return {fewChannels, channelsInside, prefetching};
    }
    const bool isLarge = inputsOf(plan.op).front().elements() > 4 * secondCache;
    return isLarge ? std::vector{prefetching, channelsInside} : std::vector{channelsInside, prefetching, fewChannels};
}

/// The values of block_columns are for the columns of one group, and small groups lie side by side.
void unblockSmallGroups(Plan& plan) {
    if (plan.conv().ci + plan.conv().co > 2 * plan.conv().groups) {
        plan.columns.blockTiles = plan.columns.partTiles();
    }
}

} // namespace

const KernelFamily depthwiseFamily = {
    .name = "depthwise",
    .fit = depthwiseFit,
    .productOf = depthwiseProductOf,
    .knobs = {.rowBlocks = true, .columnBlocks = true, .tileOrder = true, .prefetch = true, .prefetchOutput = true},
    .blockings = depthwiseBlockings,
    .adjust = unblockSmallGroups,
};

} // namespace tw
