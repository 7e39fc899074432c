#include "engine/compiler/program/estimate.h"

#include "engine/base/error.h"
#include "engine/compiler/program/loop_plan.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace tw {

// These steps are a few percent of a convolutional network, so one typical core stands for all.
double network::estimatedSeconds(const Step& step, int threads) {
    constexpr double cyclesPerSecond = 3e9;
    constexpr double floatsPerSecond = 8e9;
    const auto* nest = std::get_if<LoopNest>(&step.work);
    if (nest == nullptr) {
        return 0;
    }
    const LoopPlan plan(*nest, Target{Isa::Avx2}, threads);
    double floats = 0;
    for (const Access& access : plan.accesses) {
        double touched = 1;
        double spanned = 1;
        for (const Loop& loop : plan.loops) {
            const auto extent = static_cast<double>(loop.extent);
            touched *= access.hasStride(loop, 0) ? 1 : extent;
            spanned += (extent - 1) * static_cast<double>(std::abs(loop.strides[access.cursor]));
        }
        for (const Lookup& lookup : access.view->lookups) {
            spanned += static_cast<double>(std::ranges::max(lookup.offsets) - std::ranges::min(lookup.offsets));
        }
        floats += std::min(touched, spanned);
    }
    return std::max(plan.cycles / cyclesPerSecond, floats / floatsPerSecond) / static_cast<double>(plan.jobs);
}

double otherLayersSeconds(const std::filesystem::path& model, const ModelOptions& options, int threads) {
    double seconds = 0;
    try {
        for (const network::Step& step : network::lower(graph::loadModel(model, options)).steps) {
            seconds += network::estimatedSeconds(step, threads);
        }
    } catch (const InputError&) {
        return 0;
    } catch (const std::bad_alloc&) {
        return 0;
    }
    return seconds;
}

} // namespace tw
