#pragma once

#include "engine/workers/devices/device_spec.h"

#include <string>
#include <vector>

namespace tw {

/// The local program and its arguments that start the device's runner, or the script that fetches it.
std::vector<std::string> commandFor(const DeviceSpec& spec);

/// Whether that command starts the script, so that a RunnerDelivery must speak first.
bool fetchesRunner(const DeviceSpec& spec);

/// Where the device keeps a runner that it has fetched.
std::string runnerFolderOf(const DeviceSpec& spec);

} // namespace tw
