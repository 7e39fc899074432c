#include "engine/workers/devices/device_spec.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/workers/devices/device_fields.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace tw {
namespace {

void require(bool sound, const std::string& message) {
    if (!sound) {
        throw InputError("bad_device", message);
    }
}

bool matches(const std::string& text, const char* pattern) {
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern))
        .match(QString::fromStdString(text))
        .hasMatch();
}

void requireWithin(std::optional<int> number, const char* name, int most) {
    require(!number || (*number >= 1 && *number <= most), concat("Give a ", name, " from 1 to ", most, "."));
}

void validateFields(const DeviceSpec& spec) {
    for (const DeviceField& field : deviceFields()) {
        for (const std::string& word : field.wordsIn(spec)) {
            require(field.appliesTo(spec.kind), concat("A device of kind ", nameOf(spec.kind), " has no ", field.name,
                                                       "; leave it out, or choose ", nameOf(field.kinds.front()), "."));
            // A local command's words meet no shell, so they may span lines.
            require(word == validText(word) && (field.name == "command" || matches(word, R"(\P{Cc}*)")),
                    concat("The ", field.name, " holds a control character or is not UTF-8; type it again."));
        }
    }
}

void validateHost(const std::string& host) {
    require(!host.empty(), "An ssh device needs a host, such as pi@board.example.");
    require(!host.starts_with('-') && host.find("@-") == std::string::npos,
            concat("The host '", host, "' starts with '-', which ssh would take for an option; put those in options."));
    // An ssh config may hand the name to a shell, in a ProxyCommand.
    require(matches(host, R"([^\s'"`$;&|<>(){}]+)"),
            concat("'", host, "' is not a host; give a name or an address, alone or after USER@."));
}

} // namespace

std::string_view nameOf(DeviceKind kind) {
    constexpr std::array names = {"ssh", "slurm", "adb", "command"};
    return names.at(static_cast<std::size_t>(kind));
}

std::vector<DeviceKind> allDeviceKinds() {
    return {DeviceKind::Ssh, DeviceKind::Slurm, DeviceKind::Adb, DeviceKind::Command};
}

DeviceKind parseDeviceKind(std::string_view name) {
    for (const DeviceKind kind : allDeviceKinds()) {
        if (name == nameOf(kind)) {
            return kind;
        }
    }
    throw InputError("bad_device", concat("'", name, "' is not a kind of device; use ssh, slurm, adb or command."));
}

void validate(const DeviceSpec& spec) {
    require(!spec.key.starts_with('-') && matches(spec.key, R"(\P{Cc}{1,64})") && trimmed(spec.key) == spec.key,
            "Give the device a key of up to 64 characters that does not start with '-', such as pi.");
    require(spec.key != localDeviceKey, "The key 'local' stands for this machine; choose another.");
    require(!matches(spec.key, R"((.+/)?(opencl|cuda):\d+)"), "That key stands for a GPU; choose another.");
    validateFields(spec);
    requireWithin(spec.port, "port", 65535);
    requireWithin(spec.count, "count", 256);
    requireWithin(spec.cpus, "number of cpus", 1024);
    if (spec.kind == DeviceKind::Ssh) {
        validateHost(spec.host);
    }
    require(spec.kind != DeviceKind::Command || (!spec.command.empty() && !spec.command.front().empty()),
            "A device of kind command needs the command that starts its runner.");
    require(matches(spec.timeLimit, R"(|(\d+-)?\d+(:\d+){0,2}|UNLIMITED|INFINITE)"),
            concat("'", spec.timeLimit, "' is not a time limit of Slurm's; give minutes, H:MM:SS or DAYS-HOURS."));
    require(matches(spec.platform, R"(|[a-z]+-[a-z0-9_]+)"),
            concat("'", spec.platform, "' is not a platform; give one such as linux-aarch64 or linux-x86_64."));
    require(!spec.runner.starts_with('-') && (spec.launcher.empty() || !spec.launcher.front().starts_with('-')),
            "A runner or a launcher cannot start with '-'; give a program's name or path.");
}

std::string addressOf(const DeviceSpec& spec) {
    switch (spec.kind) {
    case DeviceKind::Ssh:
        return spec.port ? concat(spec.host, ":", *spec.port) : spec.host;
    case DeviceKind::Slurm:
        return concat(spec.partition.empty() ? "default partition" : spec.partition,
                      spec.constraint.empty() ? "" : concat(" (", spec.constraint, ")"));
    case DeviceKind::Adb:
        return spec.serial.empty() ? "attached device" : spec.serial;
    case DeviceKind::Command:
        break;
    }
    return join(spec.command, " ");
}

std::vector<std::string> keysOf(const std::vector<DeviceSpec>& specs) {
    std::vector<std::string> keys;
    for (const DeviceSpec& spec : specs) {
        if (std::ranges::count(keys, spec.key) == 0) {
            keys.push_back(spec.key);
        }
    }
    return keys;
}

std::vector<DeviceSpec> devicesWithKey(const std::vector<DeviceSpec>& specs, std::string_view key) {
    std::vector<DeviceSpec> chosen = specs;
    std::erase_if(chosen, [key](const DeviceSpec& spec) { return spec.key != key; });
    if (chosen.empty()) {
        throw InputError("unknown_device",
                         {"No device has the key '", key, "'; use ", localDeviceKey, specs.empty() ? "" : ", ",
                          join(keysOf(specs), ", "), ", or ", Remedy{Remedy::AddDevice}, "."});
    }
    return chosen;
}

} // namespace tw
