#include "engine/runner/kernel_threads.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/text.h"

#include <set>

namespace tw {
namespace {

/// Asking a laptop's battery can take longer than a trial.
const PowerState& recentPowerState() {
    static PowerState power = powerState();
    static double askedAt = awakeSeconds();
    if (awakeSeconds() - askedAt > 5) {
        power = powerState();
        askedAt = awakeSeconds();
    }
    return power;
}

} // namespace

Conditions conditionsOn(const std::vector<Core>& cores, bool pinned) {
    Conditions conditions;
    std::set<int> taken;
    for (const Core& core : cores) {
        if (pinned) {
            conditions.cores.push_back(core.id);
        }
        const bool shared = !taken.insert(core.physical).second;
        conditions.slowCores = conditions.slowCores || shared || !core.fast;
    }
    conditions.onBattery = recentPowerState().onBattery;
    conditions.powerMode = recentPowerState().mode;
    return conditions;
}

KernelThreads::KernelThreads(int count, int rotation)
    : cores_(chooseCores(usableCores(), count, rotation)), pinned_(pinThread(cores_.front())) {
    if (count > 1) {
        const auto pin = [](void* cores, int thread) { pinThread(static_cast<const Core*>(cores)[thread]); };
        pool_ = tw_thread_pool_create_with(count, pin, cores_.data());
        if (pool_ == nullptr) {
            throw WorkError("no_threads", concat("The system refused to start ", count, " threads; lower --threads."));
        }
    }
}

KernelThreads::~KernelThreads() {
    tw_thread_pool_destroy(pool_);
}

} // namespace tw
