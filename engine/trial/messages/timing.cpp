#include "engine/trial/messages/timing.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw {

std::string_view nameOf(CacheMode mode) {
    constexpr std::array names = {"warm", "cold-weights", "flush", "model-memory"};
    return names.at(static_cast<std::size_t>(mode));
}

double defaultRunTimeoutSeconds(double baselineSeconds, const TimingOptions& timing) {
    constexpr double slack = 4;
    double needed = 4 * baselineSeconds;
    if (!timing.adaptive()) {
        const double repeat = std::max(timing.numberOrDefault() * baselineSeconds, timing.minRepeatSeconds.value_or(0));
        needed = baselineSeconds + timing.repeatOrDefault() * repeat;
    }
    return std::max(10.0, std::ceil(slack * needed));
}

std::string textOf(const Conditions& conditions) {
    const std::vector<int>& cores = conditions.cores;
    std::vector<std::string> parts = {
        cores.empty() ? "not pinned"
                      : concat(cores.size() == 1 ? "core " : "cores ", join(cores, " ", std::identity())),
        conditions.slowCores ? "slow or shared cores" : "",
        conditions.onBattery ? "battery" : "",
        conditions.powerMode,
        conditions.contended ? "busy machine" : "",
    };
    std::erase(parts, "");
    return join(parts, ", ");
}

std::vector<std::string> warningsAbout(const Conditions& conditions) {
    std::vector<std::string> warnings;
    if (conditions.onBattery) {
        warnings.emplace_back("The machine is on battery power, which lowers and varies its speed; plug it in.");
    }
    if (conditions.slowCores) {
        warnings.emplace_back("Some of the kernel's threads run on slow or shared cores; fewer threads may be faster.");
    }
    if (conditions.contended) {
        warnings.emplace_back("Other programs are using the core that times the kernels; close them for truer times.");
    }
    return warnings;
}

} // namespace tw
