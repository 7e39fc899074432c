#include "engine/results/comparison.h"

#include "engine/results/charts/wording.h"

#include <algorithm>

namespace tw::analysis {

std::vector<KnobPair> sideBySide(const Config& one, const Config& other) {
    std::vector<KnobPair> pairs;
    for (const auto& [knob, value] : one) {
        pairs.push_back({knob, labelOf(value)});
    }
    for (const auto& [knob, value] : other) {
        const auto found = std::ranges::find(pairs, knob, &KnobPair::knob);
        (found != pairs.end() ? *found : pairs.emplace_back(KnobPair{knob})).other = labelOf(value);
    }
    return pairs;
}

} // namespace tw::analysis
