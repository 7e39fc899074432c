#include "engine/workers/devices/device_settings.h"

#include "engine/base/error.h"
#include "engine/base/qt/settings_text.h"
#include "engine/base/text.h"
#include "engine/workers/devices/device_fields.h"

#include <QDir>
#include <QLockFile>

#include <algorithm>
#include <memory>
#include <sstream>

namespace tw {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const Message& message) {
    throw InputError("bad_settings", message);
}

/// Keeps two programs from each adding to the file as they found it.
std::unique_ptr<QLockFile> lockForEditing(const fs::path& file) {
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    auto lock = std::make_unique<QLockFile>(QString::fromStdString(pathText(file) + ".lock"));
    if (!lock->tryLock(10000)) {
        refuse(concat("The settings file '", file, "' cannot be changed now; check that you may write beside it."));
    }
    return lock;
}

std::string textIn(const toml::node& node, std::string_view name) {
    if (const auto* text = node.as_string()) {
        return text->get();
    }
    if (const auto* number = node.as_integer()) {
        return concat(number->get());
    }
    refuse(concat("give ", name, " as a text in quotes or a whole number."));
}

std::string localFile(const std::string& path, const fs::path& settings) {
    std::error_code ignored;
    return path.starts_with("~/") ? QDir::homePath().toStdString() + path.substr(1)
                                  : pathText(fs::absolute(settings.parent_path() / pathFromText(path), ignored));
}

void readField(std::string_view name, const toml::node& node, const fs::path& file, DeviceSpec& spec) {
    const auto field = std::ranges::find(deviceFields(), name, &DeviceField::name);
    if (field == deviceFields().end()) {
        std::vector<std::string> names = {"key", "kind"};
        for (const DeviceField& known : deviceFields()) {
            if (known.appliesTo(spec.kind)) {
                names.push_back(known.name);
            }
        }
        refuse(concat("'", name, "' is not a setting of a device; use ", join(names, ", "), "."));
    }
    if (!field->isList()) {
        const std::string text = textIn(node, name);
        field->give(spec, field->isLocalFile() && !text.empty() ? localFile(text, file) : text);
        return;
    }
    if (!node.is_array()) {
        refuse(concat("give ", name, " as a list of words, such as [\"one\", \"two\"]; no shell splits it."));
    }
    for (const toml::node& word : *node.as_array()) {
        field->give(spec, textIn(word, concat("each word of ", name)));
    }
}

DeviceSpec readDevice(const toml::node& device, const fs::path& file) {
    auto line = device.source().begin.line;
    try {
        const toml::table* table = device.as_table();
        if (table == nullptr || !table->contains("key") || !table->contains("kind")) {
            refuse("a [[device]] needs a key and a kind, such as key = \"pi\" and kind = \"ssh\".");
        }
        DeviceSpec spec{textIn(table->at("key"), "key"), parseDeviceKind(textIn(table->at("kind"), "kind"))};
        for (const auto& [name, node] : *table) {
            line = node.source().begin.line;
            if (name != "key" && name != "kind") {
                readField(name.str(), node, file, spec);
            }
        }
        line = device.source().begin.line;
        validate(spec);
        return spec;
    } catch (const InputError& error) {
        refuse(concat(file, ", line ", line, ": ", error.what()));
    }
}

std::vector<DeviceSpec> devicesIn(const toml::table& table, const fs::path& file) {
    const toml::node* devices = table.get("device");
    if (devices == nullptr) {
        return {};
    }
    if (!devices->is_array()) {
        refuse({file, ", line ", devices->source().begin.line,
                ": describe each device under [[device]], with two brackets, and choose one with ", theOption("device"),
                "."});
    }
    std::vector<DeviceSpec> specs;
    for (const toml::node& device : *devices->as_array()) {
        specs.push_back(readDevice(device, file));
    }
    return specs;
}

std::string tomlText(const std::string& text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::vector<std::string> linesOf(const DeviceSpec& spec) {
    std::vector<std::string> lines = {"[[device]]", "key = " + tomlText(spec.key),
                                      concat("kind = \"", nameOf(spec.kind), "\"")};
    for (const DeviceField& field : deviceFields()) {
        std::vector<std::string> words = field.wordsIn(spec);
        if (!std::holds_alternative<DeviceField::Number>(field.member)) {
            std::ranges::transform(words, words.begin(), tomlText);
        }
        if (!words.empty()) {
            lines.push_back(concat(field.name, " = ", field.isList() ? concat("[", join(words, ", "), "]") : words[0]));
        }
    }
    return lines;
}

/// Saves only a text that reads as the old one did, apart from the intended change in its devices.
void saveIfOnlyDevicesDiffer(const SettingsText& changed, toml::table before, std::size_t devices,
                             const fs::path& file) {
    bool sound = false;
    try {
        toml::table after = changed.parse();
        const bool counted = devicesIn(after, file).size() == devices;
        before.erase("device");
        after.erase("device");
        sound = counted && before == after;
    } catch (const InputError&) {
        sound = false;
    }
    if (!sound) {
        refuse(concat("'", file,
                      "' lists its devices otherwise than as [[device]] tables, so it was left as it is; "
                      "change it in an editor."));
    }
    changed.save();
}

/// Counted from 1. Comments after the last value belong to whatever follows.
std::pair<std::size_t, std::size_t> lineRangeOf(const toml::table& device) {
    std::size_t last = device.source().begin.line;
    for (const auto& entry : device) {
        last = std::max<std::size_t>(last, entry.second.source().end.line);
    }
    return {device.source().begin.line, last};
}

} // namespace

std::vector<DeviceSpec> readDevices(const fs::path& file) {
    return devicesIn(SettingsText(file, SettingsText::IfMissing::Empty).parse(), file);
}

void addDevice(const fs::path& file, const DeviceSpec& spec) {
    validate(spec);
    const auto lock = lockForEditing(file);
    SettingsText settings(file, SettingsText::IfMissing::Empty);
    const toml::table before = settings.parse();
    const std::size_t devices = devicesIn(before, file).size();
    std::string& text = settings.text;
    const std::string newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    if (!text.empty()) {
        text += text.ends_with('\n') ? newline : newline + newline;
    }
    text += join(linesOf(spec), newline) + newline;
    saveIfOnlyDevicesDiffer(settings, before, devices + 1, file);
}

void removeDevices(const fs::path& file, const std::vector<DeviceSpec>& specs) {
    const auto lock = lockForEditing(file);
    SettingsText settings(file, SettingsText::IfMissing::Empty);
    const toml::table before = settings.parse();
    const std::vector<DeviceSpec> present = devicesIn(before, file);
    std::vector<DeviceSpec> doomed = specs;
    std::vector<std::string> lines = split(settings.text, '\n');
    for (std::size_t index = present.size(); index-- > 0;) {
        const auto match = std::ranges::find(doomed, present[index]);
        if (match == doomed.end()) {
            continue;
        }
        doomed.erase(match);
        auto [first, last] = lineRangeOf(*before["device"][index].as_table());
        first -= first > 1 && first - 2 < lines.size() && trimmed(lines[first - 2]).empty() ? 1 : 0;
        const auto at = [&](std::size_t line) { return lines.begin() + std::ptrdiff_t(std::min(line, lines.size())); };
        lines.erase(at(first - 1), at(last));
    }
    settings.text = join(lines, "\n");
    saveIfOnlyDevicesDiffer(settings, before, present.size() - (specs.size() - doomed.size()), file);
}

} // namespace tw
