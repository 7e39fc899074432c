#pragma once

#include "engine/trial/trial.h"

#include <string>

namespace tw {

/// The status and the message, without the numbers that differ from one trial to the next.
std::string causeKeyOf(const Outcome& outcome);

} // namespace tw
