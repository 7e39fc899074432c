#pragma once

#include "engine/workers/devices/device_status.h"

#include <filesystem>
#include <functional>

class QWidget;

namespace tw::ui {

/// With no status if it was added untested.
using DeviceAdded = std::function<void(const std::vector<DeviceStatus>&)>;

/// Asks for a device, tries it, and writes it to the settings file.
void askForDevice(std::filesystem::path settings, QWidget* parent, DeviceAdded added);

} // namespace tw::ui
