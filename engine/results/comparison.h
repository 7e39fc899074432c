#pragma once

#include "engine/trial/space.h"

namespace tw::analysis {

/// One knob in two configs. A side is empty if its config lacks the knob.
struct KnobPair {
    std::string knob;
    std::string one, other;

    bool differs() const { return one != other; }
};

/// The first config's knobs in its order, then those that only the second has.
std::vector<KnobPair> sideBySide(const Config& one, const Config& other);

} // namespace tw::analysis
