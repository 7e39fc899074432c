#include "engine/compiler/program/estimate.h"

#include "engine/base/error.h"
#include "engine/compiler/program/loop_plan.h"

#include <algorithm>
#include <new>

namespace tw {

// These steps are a few percent of a convolutional network, so one typical core stands for all.
double network::estimatedSeconds(const Program& program, const Step& step, int threads) {
    constexpr double cyclesPerSecond = 3e9;
    constexpr double floatsPerSecond = 8e9;
    double seconds = 0;
    for (const LoopNest* nest : step.nests()) {
        const LoopPlan plan(*nest, Target{Isa::Avx2}, threads);
        double floats = 0;
        for (const Access& access : plan.accesses) {
            double touched = 1;
            for (const Loop& loop : plan.loops) {
                touched *= access.hasStride(loop, 0) ? 1 : static_cast<double>(loop.extent.most());
            }
            const BufferId buffer = access.view->buffer;
            floats += buffer == counting ? 0 : std::min(touched, static_cast<double>(program.buffers[buffer].floats()));
        }
        seconds += std::max(plan.cycles / cyclesPerSecond, floats / floatsPerSecond) / static_cast<double>(plan.jobs);
    }
    return seconds * static_cast<double>(step.turns.most());
}

double otherLayersSeconds(const std::filesystem::path& model, const ModelOptions& options, int threads) {
    double seconds = 0;
    try {
        const network::Program program = network::lower(graph::loadModel(model, options));
        for (const network::Step& step : program.steps) {
            seconds += network::estimatedSeconds(program, step, threads);
        }
    } catch (const InputError&) {
        return 0;
    } catch (const std::bad_alloc&) {
        return 0;
    }
    return seconds;
}

} // namespace tw
