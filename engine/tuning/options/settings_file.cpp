#include "engine/tuning/options/settings_file.h"

#include "engine/base/error.h"
#include "engine/base/qt/settings_text.h"
#include "engine/base/text.h"

#include <QStandardPaths>

#include <algorithm>
#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// `[[device]]` is kept for describing devices, so that option has no key. Nor is a precision ever lowered by default.
bool hasKey(const Option& option) {
    return option.name != "device" && option.group != "Precision";
}

/// These name commands and libraries. The bench has them read, each by the part of the engine that runs them.
bool hasOwnReader(std::string_view key, const toml::node& node) {
    constexpr std::array tables = {"device", "build_function", "toolchain", "worker"};
    return key == "onnxruntime" ||
           ((node.is_table() || node.is_array_of_tables()) && std::ranges::find(tables, key) != tables.end());
}

std::string knownKeys() {
    std::vector<std::string> keys;
    for (const Option& option : optionTable()) {
        if (hasKey(option)) {
            keys.push_back(option.key());
        }
    }
    keys.emplace_back("onnxruntime");
    return join(keys, ", ");
}

std::string wordOfNode(const toml::node& node) {
    if (const auto* text = node.as_string()) {
        return text->get();
    }
    if (const auto* flag = node.as_boolean()) {
        return flag->get() ? "true" : "false";
    }
    if (const auto* integer = node.as_integer()) {
        return concat(integer->get());
    }
    if (const auto* real = node.as_floating_point()) {
        return concat(real->get());
    }
    throw InputError("bad_settings", "give one number, a text in quotes, true or false.");
}

void apply(const Option& option, const toml::node& node, const fs::path& folder, Settings& settings) {
    const bool paths = option.kind == Option::Kind::Paths;
    if (paths && node.is_array()) {
        for (const toml::node& element : *node.as_array()) {
            apply(option, element, folder, settings);
        }
        return;
    }
    option.set(settings, paths ? pathText(folder / pathFromText(wordOfNode(node))) : wordOfNode(node));
    validate(settings.options);
    validate(settings.budget);
}

} // namespace

fs::path defaultSettingsFile() {
    if (const QString named = qEnvironmentVariable("TUNEWRIGHT_SETTINGS"); !named.isEmpty()) {
        return pathFromText(named.toStdString());
    }
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation);
    return pathFromText(folder.toStdString()) / "tunewright" / "settings.toml";
}

fs::path settingsFileOf(const TuningOptions& options) {
    if (!options.settingsFile.empty()) {
        return options.settingsFile;
    }
    std::error_code error;
    return fs::exists(defaultSettingsFile(), error) ? defaultSettingsFile() : fs::path();
}

void applySettingsFile(const fs::path& file, Settings& settings) {
    const auto mistake = [&](const toml::source_region& place, const std::string& what) {
        return InputError("bad_settings", concat(file, ", line ", place.begin.line, ": ", what));
    };
    const toml::table table = SettingsText(file).parse();
    std::error_code ignored;
    settings.options.settingsFile = fs::absolute(file, ignored);
    for (const auto& [key, node] : table) {
        if (hasOwnReader(key.str(), node)) {
            continue;
        }
        const Option* option = findOption(key.str());
        if (option == nullptr || !hasKey(*option)) {
            throw mistake(key.source(), concat("'", key.str(), "' is not a setting; use one of ", knownKeys(), "."));
        }
        if (key.str() != option->key() && table.contains(option->key())) {
            throw mistake(key.source(), concat("'", option->key(), "' is given twice; give it once."));
        }
        try {
            apply(*option, node, file.parent_path(), settings);
        } catch (const InputError& error) {
            throw mistake(node.source(), concat(key.str(), ": ", error.what()));
        }
    }
}

} // namespace tw
