#pragma once

#include "engine/protocol/run_messages.h"
#include "engine/store/records.h"

// Run::machine: the facts about a run that do not bar comparison.
namespace tw {

std::string machineText(const DeviceInfo& device);

void setMachineNumber(Run& run, const char* key, double value);

} // namespace tw
