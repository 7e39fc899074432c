#pragma once

#include "engine/trial/messages/run_messages.h"
#include "engine/workers/devices/device_spec.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

enum class DeviceState {
    Connecting,
    /// Connected, with nothing to do.
    Ready,
    Timing,
    /// Another tuner has the machine, or Slurm has not granted the allocation yet.
    Busy,
    Unreachable,
    WrongVersion,
    /// Reached, but no runner starts there, or what answers is no runner.
    Unusable,
    /// Given back while the run is paused.
    Released,
    /// Its CPU is not that of the others under its key, so it gets no work.
    OtherCpu,
};

/// "connecting", "ready", "timing", "busy", "unreachable", "wrong_version", "unusable", "released" or
/// "other_cpu".
std::string_view nameOf(DeviceState state);

struct DeviceStatus {
    std::string key;
    /// Tells it from the others under its key, such as "pi@board" or "debug #2".
    std::string name;
    DeviceState state = DeviceState::Connecting;
    /// The cause and the remedy, unless all is well.
    std::string message;
    /// What its runner last reported.
    std::optional<DeviceInfo> info;
    /// Its runner shares the tuner's processors, as with `ssh localhost`.
    bool onThisMachine = false;
    /// Requests that it has been sent and has not answered, and those that wait for any device of its key.
    int inFlight = 0;
    int waiting = 0;
    int trials = 0;
    /// Over the last few seconds.
    double trialsPerSecond = 0;
    /// How often its connection broke.
    int losses = 0;
};

/// One for each runner: a device with a count comes so many times.
std::vector<DeviceSpec> membersOf(const std::vector<DeviceSpec>& specs);
/// What is known of those before any is asked: their keys and names.
std::vector<DeviceStatus> uncheckedStatuses(const std::vector<DeviceSpec>& specs);

} // namespace tw
