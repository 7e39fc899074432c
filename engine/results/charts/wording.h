#pragma once

#include "engine/results/run.h"
#include "engine/trial/score.h"
#include "engine/trial/space.h"

#include <string>
#include <string_view>

// Numbers and facts as charts and reports give them.
namespace tw::analysis {

/// Such as "12%".
std::string percent(double fraction);
/// Such as "1 trial" or "12,000 trials".
std::string counted(std::size_t count, std::string_view noun);
/// At most this many letters, ending in "…" if some were cut.
std::string shortened(std::string_view text, std::size_t letters);
/// A knob's value for a person to read, where a blank would look like a missing one.
std::string labelOf(const KnobValue& value);

/// Such as "pi · Cortex-A76 · neon-linux · 4 threads".
std::string placeText(const RunConditions& conditions);
/// The tuner that the run's settings name.
std::string tunerOf(const Run& run);

} // namespace tw::analysis
