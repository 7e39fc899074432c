#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/doctor.h"
#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_check.h"
#include "engine/workers/devices/device_command.h"
#include "engine/workers/devices/device_fields.h"
#include "engine/workers/devices/device_settings.h"

#include <algorithm>
#include <iterator>
#include <map>

namespace tw::cli {
namespace {

namespace fs = std::filesystem;

std::string optionOf(const DeviceField& field) {
    std::string name = field.name == "options" ? "option" : field.name;
    std::ranges::replace(name, '_', '-');
    return "--" + name;
}

fs::path deviceFileOf(const Arguments& arguments) {
    return arguments.has("--settings") ? arguments.path("--settings") : defaultSettingsFile();
}

/// All of them, or those that the key and the address name.
std::vector<DeviceSpec> chosenDevices(const Arguments& arguments) {
    const fs::path file = deviceFileOf(arguments);
    if (std::error_code ignored; arguments.has("--settings") && !fs::exists(file, ignored)) {
        throw InputError("bad_settings", concat("The settings file '", file, "' does not exist; check its path."));
    }
    std::vector<DeviceSpec> specs = readDevices(file);
    if (arguments.has("KEY")) {
        specs = arguments.text("KEY") == localDeviceKey ? std::vector<DeviceSpec>()
                                                        : devicesWithKey(specs, arguments.text("KEY"));
    }
    for (const DeviceField& field : deviceFields()) {
        const std::vector<std::string> wanted = arguments.all(optionOf(field));
        std::erase_if(specs, [&](const DeviceSpec& spec) { return !wanted.empty() && field.wordsIn(spec) != wanted; });
        if (!wanted.empty() && specs.empty()) {
            throw InputError("unknown_device", concat("No such device has the ", field.name, " '", join(wanted, " "),
                                                      "'; tunewright-cli devices lists them."));
        }
    }
    return specs;
}

Json deviceJson(const DeviceSpec& spec) {
    Json json = {{"key", spec.key}, {"kind", nameOf(spec.kind)}, {"address", addressOf(spec)}};
    for (const DeviceField& field : deviceFields()) {
        if (!field.wordsIn(spec).empty()) {
            std::visit(
                [&](auto member) {
                    if constexpr (std::is_same_v<decltype(member), DeviceField::Number>) {
                        json[field.name] = (spec.*member).value();
                    } else {
                        json[field.name] = spec.*member;
                    }
                },
                field.member);
        }
    }
    return json;
}

Json deviceJson(const DeviceSpec& spec, const DeviceStatus& status) {
    const std::optional<DeviceInfo>& info = status.info;
    Json json = deviceJson(spec);
    json.update({{"name", status.name},
                 {"state", nameOf(status.state)},
                 {"message", orNull(status.message)},
                 {"cpu", info ? Json(info->cpu) : Json()},
                 {"target", info ? Json(nameOf(info->target)) : Json()},
                 {"system", info ? Json(info->system) : Json()},
                 {"cores", info ? Json(info->cores) : Json()},
                 {"features", info ? Json(info->features) : Json()}});
    return json;
}

ExitStatus listDevices(const Arguments& arguments) {
    const std::vector<DeviceSpec> specs = chosenDevices(arguments);
    Json rows = Json::array();
    Table table({"Key", "Kind", "Runners", "Where"});
    const bool listsLocal = !arguments.has("KEY") || arguments.text("KEY") == localDeviceKey;
    if (listsLocal) {
        const std::string target = nameOf(hostTarget());
        rows.push_back({{"key", localDeviceKey},
                        {"kind", "local"},
                        {"address", "this machine"},
                        {"cpu", cpuName()},
                        {"target", target}});
        table.add({std::string(localDeviceKey), "local", "1", concat("this machine: ", cpuName(), ", ", target)});
    }
    for (const DeviceSpec& spec : specs) {
        rows.push_back(deviceJson(spec));
        table.add({spec.key, std::string(nameOf(spec.kind)), concat(spec.count.value_or(1)), addressOf(spec)});
    }
    if (listsLocal) {
        for (const Gpu& gpu : gpusFor({.settingsFile = arguments.path("--settings")}, interruptWatcher()).gpus) {
            rows.push_back(gpuJson(gpu));
            table.add({gpu.key(), std::string(nameOf(gpu.api)), "1", concat(gpu.name, ": ", textOf(gpu.limits))});
        }
    }
    arguments.answer(rows, table.text());
    if (!arguments.json()) {
        printNote(specs.empty()
                      ? "Add another with, for example: tunewright-cli devices add pi --host pi@board.example"
                      : concat("From ", deviceFileOf(arguments), ". `tunewright-cli devices test` tries them."));
    }
    return Done;
}

ExitStatus testDevices(const Arguments& arguments) {
    const std::vector<DeviceSpec> specs = chosenDevices(arguments);
    const std::vector<DeviceSpec> members = membersOf(specs);
    const std::vector<DeviceStatus> statuses = checkDevices(specs, interruptWatcher());
    Json rows = Json::array();
    Table table({"Key", "Device", "State", "Target", "Cores", "CPU"});
    for (std::size_t index = 0; index < members.size(); ++index) {
        const DeviceStatus& status = statuses[index];
        const std::optional<DeviceInfo>& info = status.info;
        rows.push_back(deviceJson(members[index], status));
        table.add({status.key, status.name, std::string(nameOf(status.state)), info ? nameOf(info->target) : "",
                   info ? concat(info->cores) : "", info ? info->cpu : ""});
    }
    arguments.answer(rows, specs.empty() ? "" : table.text());
    if (specs.empty()) {
        printNote("There is no remote device to test; `tunewright-cli doctor` tests this machine.");
    }
    ExitStatus result = Done;
    for (const DeviceStatus& status : statuses) {
        if (status.state != DeviceState::Ready) {
            printWarning(status.message);
            result = WorkFailed;
        }
    }
    return result;
}

/// An option that only one kind has gives the kind away.
DeviceKind deviceKindOf(const Arguments& arguments) {
    if (arguments.has("--kind")) {
        return parseDeviceKind(arguments.text("--kind"));
    }
    if (arguments.has("COMMAND")) {
        return DeviceKind::Command;
    }
    for (const DeviceField& field : deviceFields()) {
        if (field.kinds.size() == 1 && arguments.has(optionOf(field))) {
            return field.kinds.front();
        }
    }
    throw InputError("usage", "Say what the device is, with --host or with --kind ssh, slurm, adb or command.");
}

DeviceSpec describedDevice(const Arguments& arguments) {
    DeviceSpec spec{arguments.text("KEY"), deviceKindOf(arguments)};
    for (const DeviceField& field : deviceFields()) {
        for (const std::string& word : arguments.all(optionOf(field))) {
            const bool resolved = field.isLocalFile() && !word.empty() && !word.starts_with("~/");
            field.give(spec, resolved ? pathText(fs::absolute(pathFromText(word))) : word);
        }
    }
    std::ranges::copy(arguments.all("COMMAND"), std::back_inserter(spec.command));
    return spec;
}

ExitStatus addOneDevice(const Arguments& arguments) {
    const DeviceSpec spec = describedDevice(arguments);
    const fs::path file = deviceFileOf(arguments);
    Json json = deviceJson(spec);
    std::string found;
    if (arguments.has("--no-test")) {
        if (std::ranges::count(readDevices(file), spec) == 0) {
            addDevice(file, spec);
        }
    } else {
        const DeviceStatus status = enrolDevice(file, spec, interruptWatcher());
        json = deviceJson(spec, status);
        if (status.state != DeviceState::Ready) {
            printWarning(status.message);
        }
        if (const auto& info = status.info) {
            found = concat(": ", info->cpu, ", ", countText(info->cores, "core"), ", ", nameOf(info->target));
        }
    }
    json["settings"] = pathText(fs::absolute(file));
    arguments.answer(json, printable(concat("Added '", spec.key, "' to ", file, found)) + "\n");
    return Done;
}

ExitStatus removeChosenDevices(const Arguments& arguments) {
    if (arguments.text("KEY") == localDeviceKey) {
        throw InputError("usage", "The key 'local' stands for this machine, which cannot be removed.");
    }
    const std::vector<DeviceSpec> specs = chosenDevices(arguments);
    removeDevices(deviceFileOf(arguments), specs);
    Json rows = Json::array();
    std::string text;
    for (const DeviceSpec& spec : specs) {
        rows.push_back(deviceJson(spec));
        const std::string left =
            fetchesRunner(spec) ? concat(" Its copy of the runner, if any, stays in ", runnerFolderOf(spec), ".") : "";
        text += printable(concat("Removed '", spec.key, "' (", addressOf(spec), ").", left)) + "\n";
    }
    arguments.answer(rows, text);
    return Done;
}

ExitStatus manageDevices(const Arguments& arguments) {
    const std::map<std::string, ExitStatus (*)(const Arguments&)> actions = {
        {"list", listDevices}, {"add", addOneDevice}, {"test", testDevices}, {"remove", removeChosenDevices}};
    const std::string action = arguments.has("ACTION") ? arguments.text("ACTION") : "list";
    if (!actions.contains(action)) {
        throw InputError("usage", concat("'", action, "' is not an action; use list, add, test or remove."));
    }
    if ((action == "add" || action == "remove") && !arguments.has("KEY")) {
        throw InputError("usage", concat("Name the device's key, as in: tunewright-cli devices ", action, " pi"));
    }
    if (action != "add" && (arguments.has("COMMAND") || arguments.has("--kind") || arguments.has("--no-test"))) {
        throw InputError("usage", concat("Give `devices ", action, "` one key; see tunewright-cli devices --help."));
    }
    catchInterrupts();
    return actions.at(action)(arguments);
}

} // namespace

Command devicesCommand() {
    using Kind = Parameter::Kind;
    std::vector<Parameter> parameters = {
        {"ACTION", "", "list (the default), add, test or remove"},
        {"KEY", "", "What --device calls it; devices that share a key share one queue"},
        {"COMMAND", "", "After --, the words that start the runner of a device of kind command", Kind::Repeated},
        {"--settings", "FILE", "The settings file, if not your own"},
        {"--kind", "KIND", "ssh, slurm, adb or command, where the other options leave it open"},
        {"--no-test", "", "Add the device without connecting to it", Kind::Flag}};
    for (const DeviceField& field : deviceFields()) {
        const bool number = std::holds_alternative<DeviceField::Number>(field.member);
        parameters.push_back(
            {optionOf(field),
             field.isList() ? "WORD"
             : number       ? "N"
                            : "TEXT",
             field.help + (field.isList() ? " (once for each word)" : ""),
             field.isList() ? Kind::Repeated : Kind::Optional,
             field.kinds.size() == 1 ? concat("For ", nameOf(field.kinds.front())) : "For several kinds"});
    }
    return {"devices", "List, add, test and remove the machines that kernels are timed on",
            "add pi --host pi@board.example", parameters, manageDevices};
}

} // namespace tw::cli
