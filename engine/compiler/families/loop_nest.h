#pragma once

#include "engine/compiler/families/plan.h"

#include <string>

namespace tw {

/// The loops that are generated for a plan, in their order and with their sizes, as pseudocode for a person.
std::string loopNestOf(const Plan& plan);

} // namespace tw
