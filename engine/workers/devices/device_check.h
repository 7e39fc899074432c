#pragma once

#include "engine/workers/devices/device_spec.h"
#include "engine/workers/devices/device_status.h"

#include <filesystem>
#include <functional>
#include <vector>

// These wait, with an event loop of their own: keep them off the window's thread. `watcher` is called several times a
// second, and abandons the work by throwing.
namespace tw {

using Watcher = std::function<void()>;

/// Connects to the devices, and has each check and time a known-good kernel. There is one status for each of
/// membersOf(specs), in that order; Ready means that it passed.
std::vector<DeviceStatus> checkDevices(const std::vector<DeviceSpec>& specs, const Watcher& watcher,
                                       bool keepRunner = false);

/// Copies the runner to the device, checks it, and adds it to the settings file unless it is there already.
/// Throws WorkError, and adds nothing, if it is neither ready nor busy.
DeviceStatus enrolDevice(const std::filesystem::path& settings, const DeviceSpec& spec, const Watcher& watcher);

} // namespace tw
