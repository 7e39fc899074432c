#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/families/schedule_space.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tw {

/// Whether a family can compute an operator and has a chance of being the fastest. `Alone` leaves no other a chance.
enum class Fit { No, Yes, Alone };

/// The knobs that a family's code depends on, beside the register tile's and the jobs'.
struct FamilyKnobs {
    bool unroll = false, rowBlocks = false, columnBlocks = false, depthBlocks = false, blockOrder = false,
         tileOrder = false, packing = false, prefetch = false, prefetchOutput = false;
};

/// The floats of a family's packed weights.
struct WeightRoom {
    /// Those that every call streams through, and others that follow them or lie before them.
    std::int64_t streamed = 0, after = 0, before = 0;
};

/// A panel for each column tile, as wide as the tile in whole vectors and filled up with zeros:
/// [group][depth block][panel][tap][depth][width]. With open rows, the strips of Plan::stripCells.
WeightRoom panelsOf(const Plan& plan);

/// One algorithm for built-in operators: a value of the knob "algorithm". Its emitter is listed in kernel_ir.cpp.
struct KernelFamily {
    const char* name;
    Fit (*fit)(const Operator& op, const ScheduleOptions& options);
    Product (*productOf)(const Operator& op);
    FamilyKnobs knobs;
    /// Where a search starts: ways to block a plan that has only its register tile, the most promising first.
    std::vector<Schedule> (*blockings)(const Plan& plan);
    WeightRoom (*weights)(const Plan& plan) = panelsOf;
    /// The rest is optional.
    ScratchUse (*scratch)(const Plan& plan) = nullptr;
    /// Has the last word on a plan's sizes.
    void (*adjust)(Plan& plan) = nullptr;
    /// A guess at the cycles that it spends outside its register tiles.
    double (*otherCycles)(const Plan& plan) = nullptr;
    /// The share of the products that it computes, if it leaves some out.
    double (*shareOfProducts)(const Plan& plan) = nullptr;
    /// Otherwise its packed weights are float32, whatever the operator's are.
    bool keepsWeightsNarrow = false;
    /// It reads a padded convolution's input where that lies.
    bool skipsPadding = false;
    /// Its sums lie in the output before the epilogue is applied.
    bool storesBareSums = false;
};

extern const KernelFamily directFamily, dotFamily, depthwiseFamily, winograd2Family, winograd4Family, attentionFamily,
    wideningFamily, integerFamily, unpaddedFamily, blasFamily;

/// New ones go at the end: the cost model learns from the position.
inline constexpr std::array kernelFamilies = {&directFamily,    &dotFamily,       &depthwiseFamily, &winograd2Family,
                                              &winograd4Family, &attentionFamily, &wideningFamily,  &integerFamily,
                                              &unpaddedFamily,  &blasFamily};

inline std::int64_t positionOf(const KernelFamily* family) {
    return std::find(kernelFamilies.begin(), kernelFamilies.end(), family) - kernelFamilies.begin();
}

// Caches that nearly every current core has at least, in floats. The search adapts to the real ones.
inline constexpr std::int64_t firstCache = 32 * 1024 / 4;
inline constexpr std::int64_t secondCache = 512 * 1024 / 4;

/// The largest power of two that is at most the limit, or else 1: knobs offer those exactly.
constexpr std::int64_t sizeWithin(std::int64_t limit) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit) | 1));
}

} // namespace tw
