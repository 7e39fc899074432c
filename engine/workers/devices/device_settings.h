#pragma once

#include "engine/workers/devices/device_spec.h"

#include <filesystem>
#include <vector>

// The [[device]] tables of a settings file. All of these throw InputError, with the line where there is one.
namespace tw {

/// None if the file does not exist.
std::vector<DeviceSpec> readDevices(const std::filesystem::path& file);

/// Appends the device, and makes the file if need be. All else in it stays as it is, comments included.
void addDevice(const std::filesystem::path& file, const DeviceSpec& spec);

/// Takes out one table for each of these, and leaves all else as it is.
void removeDevices(const std::filesystem::path& file, const std::vector<DeviceSpec>& specs);

} // namespace tw
