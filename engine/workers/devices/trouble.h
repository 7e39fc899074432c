#pragma once

#include "engine/base/error.h"
#include "engine/base/platform/process.h"
#include "engine/workers/devices/device_spec.h"
#include "engine/workers/devices/device_status.h"

#include <string>
#include <string_view>

// Puts into words why a device cannot be used.
namespace tw {

struct Trouble {
    DeviceState state = DeviceState::Unreachable;
    /// The cause and the remedy, in words to follow the device's name.
    std::string words;
};

/// Its client ended before a runner had answered. `reached` says that something was heard from the device.
Trouble earlyEnd(const DeviceSpec& spec, const ExitStatus& status, bool reached, std::string_view log);
Trouble missingClient(const DeviceSpec& spec, const std::string& reason);
Trouble lostConnection(std::string_view how, std::string_view log);
/// What came from the device was refused.
Trouble refusal(const DeviceSpec& spec, const WorkError& error, std::string_view log);

/// Whether srun has said that the job waits its turn.
bool saysQueued(std::string_view log);

} // namespace tw
