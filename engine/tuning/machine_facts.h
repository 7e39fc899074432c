#pragma once

#include "engine/study/records.h"
#include "engine/trial/messages/run_messages.h"

// Run::machine: the facts about a run that do not bar comparison.
namespace tw {

std::string machineText(const DeviceInfo& device);

void setMachineNumber(Run& run, const char* key, double value);

} // namespace tw
