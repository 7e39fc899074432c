#pragma once

#include "engine/workers/devices/device_spec.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tw {

/// One key of a [[device]] beside `key` and `kind`. The settings file, the command line and the window all follow this.
struct DeviceField {
    using Text = std::string DeviceSpec::*;
    using Number = std::optional<int> DeviceSpec::*;
    using Words = std::vector<std::string> DeviceSpec::*;

    std::string name;
    std::variant<Text, Number, Words> member;
    /// The kinds that have it.
    std::vector<DeviceKind> kinds;
    std::string example;
    std::string help;

    bool appliesTo(DeviceKind kind) const;
    bool isList() const { return std::holds_alternative<Words>(member); }
    /// Whether it names a file of this machine.
    bool isLocalFile() const { return name == "identity" || name == "ssh_config"; }

    /// No word if it is not set, and one unless it is a list.
    std::vector<std::string> wordsIn(const DeviceSpec& spec) const;
    /// Adds to a list, and replaces anything else. Throws InputError.
    void give(DeviceSpec& spec, const std::string& word) const;
};

const std::vector<DeviceField>& deviceFields();

} // namespace tw
