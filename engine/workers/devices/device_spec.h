#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// The key of this machine, which no settings file describes.
inline constexpr std::string_view localDeviceKey = "local";

enum class DeviceKind { Ssh, Slurm, Adb, Command };

std::string_view nameOf(DeviceKind kind);
std::vector<DeviceKind> allDeviceKinds();
/// Throws InputError.
DeviceKind parseDeviceKind(std::string_view name);

/// One [[device]] of a settings file. What is empty is left to the client's own configuration.
struct DeviceSpec {
    /// Devices that share a key share one queue.
    std::string key;
    DeviceKind kind = DeviceKind::Ssh;

    // ssh
    std::string host;
    std::optional<int> port;
    std::string identity;
    std::string sshConfig;

    // slurm
    std::string partition;
    std::string constraint;
    std::string timeLimit;
    std::optional<int> cpus;

    // adb
    std::string serial;

    // command
    std::vector<std::string> command;

    /// How many runners a slurm or command device stands for.
    std::optional<int> count;
    /// Further arguments for ssh, srun or adb.
    std::vector<std::string> options;
    /// A runner that is on the device already. Nothing is copied then.
    std::string runner;
    /// Where the device keeps its copy of the runner.
    std::string folder;
    /// Words put before the runner, such as an emulator's name.
    std::vector<std::string> launcher;
    /// Which runner to copy, such as "linux-aarch64", if not the one for the device's own system.
    std::string platform;

    bool operator==(const DeviceSpec&) const = default;
};

/// Throws InputError, naming the field and the remedy.
void validate(const DeviceSpec& spec);

/// The host, partition, serial number or command, for people.
std::string addressOf(const DeviceSpec& spec);

/// Each key once, in order.
std::vector<std::string> keysOf(const std::vector<DeviceSpec>& specs);

/// Throws InputError, naming the keys that exist, if no device has this one.
std::vector<DeviceSpec> devicesWithKey(const std::vector<DeviceSpec>& specs, std::string_view key);

} // namespace tw
