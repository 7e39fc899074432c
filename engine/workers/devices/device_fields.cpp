#include "engine/workers/devices/device_fields.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {

bool DeviceField::appliesTo(DeviceKind kind) const {
    return std::ranges::count(kinds, kind) > 0;
}

std::vector<std::string> DeviceField::wordsIn(const DeviceSpec& spec) const {
    if (const auto* words = std::get_if<Words>(&member)) {
        return spec.**words;
    }
    if (const auto* number = std::get_if<Number>(&member)) {
        const std::optional<int>& value = spec.**number;
        return value ? std::vector{concat(*value)} : std::vector<std::string>();
    }
    const std::string& text = spec.*std::get<Text>(member);
    return text.empty() ? std::vector<std::string>() : std::vector{text};
}

void DeviceField::give(DeviceSpec& spec, const std::string& word) const {
    if (const auto* words = std::get_if<Words>(&member)) {
        (spec.**words).push_back(word);
    } else if (const auto* number = std::get_if<Number>(&member)) {
        spec.** number = integerFrom<int>(word);
        if (!(spec.**number)) {
            throw InputError("bad_device",
                             concat("'", word, "' is no ", name, "; give a number such as ", example, "."));
        }
    } else {
        spec.*std::get<Text>(member) = word;
    }
}

const std::vector<DeviceField>& deviceFields() {
    using enum DeviceKind;
    static const std::vector<DeviceKind> copying = {Ssh, Slurm, Adb};
    static const std::vector<DeviceField> fields = {
        {"host", &DeviceSpec::host, {Ssh}, "pi@board.example", "What you would give to ssh"},
        {"port", &DeviceSpec::port, {Ssh}, "22", "The port, if your ssh config does not give it"},
        {"identity", &DeviceSpec::identity, {Ssh}, "~/.ssh/id_ed25519", "The private key's file"},
        {"ssh_config", &DeviceSpec::sshConfig, {Ssh}, "~/.ssh/config", "An ssh config to use in place of your own"},
        {"partition", &DeviceSpec::partition, {Slurm}, "batch", "The Slurm partition"},
        {"constraint", &DeviceSpec::constraint, {Slurm}, "icelake", "Node features; choose nodes with one kind of CPU"},
        {"time_limit", &DeviceSpec::timeLimit, {Slurm}, "1:00:00", "Each allocation's limit, as Slurm spells it"},
        {"cpus", &DeviceSpec::cpus, {Slurm}, "1", "CPUs for each runner; at least the kernel's threads"},
        {"serial", &DeviceSpec::serial, {Adb}, "R58M123ABC", "The serial number, if several are attached"},
        {"command",
         &DeviceSpec::command,
         {Command},
         "docker run -i IMAGE tunewright-runner",
         "What starts a runner on its standard streams"},
        {"count", &DeviceSpec::count, {Slurm, Command}, "1", "How many runners to start"},
        {"options", &DeviceSpec::options, copying, "-v", "Further arguments for ssh, srun or adb"},
        {"runner", &DeviceSpec::runner, copying, "/opt/bin/tunewright-runner",
         "A runner that is on the device already; nothing is copied then"},
        {"folder", &DeviceSpec::folder, copying, "~/.cache/tunewright",
         "Where the device keeps its copy of the runner"},
        {"launcher", &DeviceSpec::launcher, copying, "taskset -c 4-7", "Words to put before the runner"},
        {"platform", &DeviceSpec::platform, copying, "linux-aarch64",
         "Which runner to copy, if not that of the device's own system"},
    };
    return fields;
}

} // namespace tw
