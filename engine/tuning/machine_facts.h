#pragma once

#include "engine/protocol/run_messages.h"
#include "engine/store/records.h"

// Run::machine: the facts about a run that do not bar comparison.
namespace tw {

inline constexpr const char* peakKey = "peak_gflops";
inline constexpr const char* bandwidthKey = "bandwidth_gbs";
inline constexpr const char* otherLayersKey = "other_layers_seconds";

std::string machineText(const DeviceInfo& device);

/// Nothing unless the run has a positive number under this key.
std::optional<double> machineNumber(const Run& run, const char* key);
void setMachineNumber(Run& run, const char* key, double value);

} // namespace tw
