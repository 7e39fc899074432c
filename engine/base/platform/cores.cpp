#include "engine/base/platform/cores.h"

#include "engine/base/platform/host.h"

#include <algorithm>
#include <map>

namespace tw {

std::vector<Core> chooseCores(const std::vector<Core>& cores, int threads, int rotation) {
    // Tiers, best first. The last cores come first in each, since the first ones serve most interrupts.
    std::map<std::pair<int, bool>, std::vector<Core>> tiers;
    std::map<int, int> siblingsSeen;
    for (const Core& core : cores) {
        std::vector<Core>& tier = tiers[{siblingsSeen[core.physical]++, !core.fast}];
        tier.insert(tier.begin(), core);
    }
    std::vector<Core> ranked;
    for (auto& [rank, tier] : tiers) {
        std::rotate(tier.begin(), tier.begin() + rotation % std::ssize(tier), tier.end());
        ranked.insert(ranked.end(), tier.begin(), tier.end());
    }
    std::vector<Core> chosen;
    chosen.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
        chosen.push_back(ranked[thread % ranked.size()]);
    }
    return chosen;
}

bool systemPinsThreads() {
    return hostOs() != Os::MacOs;
}

} // namespace tw
