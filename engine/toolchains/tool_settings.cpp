#include "engine/toolchains/tool_settings.h"

#include "engine/base/error.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/base/qt/settings_text.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/placeholders.h"
#include "engine/trial/blas.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

class ToolReader {
public:
    explicit ToolReader(const fs::path& file) : file_(file), folder_(fs::absolute(file).parent_path()) {}

    ToolSettings read() {
        const toml::table root = SettingsText(file_).parse();
        if (const toml::node* node = root.get("toolchain")) {
            readToolchain(tableIn(*node, "[toolchain]", {"compiler", "ndk", "android_api", "blas_library"}));
        }
        if (const toml::node* node = root.get("worker")) {
            readWorker(tableIn(*node, "[worker]", {"environment", "libraries", "pre_load"}));
        }
        if (const toml::node* node = root.get("build_function")) {
            require(node->is_array(), *node, "write each build function under [[build_function]], with two brackets.");
            for (const toml::node& element : *node->as_array()) {
                readFunction(tableIn(element, "[[build_function]]", {"name", "command", "output"}));
            }
        }
        if (const toml::node* node = root.get("onnxruntime")) {
            const std::string named = textIn(*node, "onnxruntime");
            settings_.onnxRuntime =
                named.empty() || named == noOnnxRuntime ? named : pathText(folder_ / pathFromText(named));
        }
        return std::move(settings_);
    }

private:
    InputError mistake(const toml::source_region& place, std::string_view what) const {
        return {"bad_settings", concat(file_, ", line ", place.begin.line, ": ", what)};
    }

    void require(bool sound, const toml::node& node, std::string_view rule) const {
        if (!sound) {
            throw mistake(node.source(), rule);
        }
    }

    const toml::table& tableIn(const toml::node& node, std::string_view heading, const Words& keys) const {
        require(node.is_table(), node, concat("write ", heading, " as a table."));
        for (const auto& [key, value] : *node.as_table()) {
            require(std::ranges::find(keys, key.str()) != keys.end(), value,
                    concat("'", key.str(), "' is not a key of ", heading, "; use one of ", join(keys, ", "), "."));
        }
        return *node.as_table();
    }

    std::string textIn(const toml::node& node, std::string_view key) const {
        require(node.is_string(), node, concat(key, ": give a text in quotes."));
        std::string text = node.as_string()->get();
        require(text.find('\0') == std::string::npos, node, concat(key, ": remove the NUL character."));
        constexpr std::string_view placeholder = "{settings_dir}";
        const std::string folder = pathText(folder_);
        for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += folder.size()) {
            text.replace(at, placeholder.size(), folder);
        }
        return text;
    }

    Words listIn(const toml::node& node, std::string_view key) const {
        require(node.is_array(), node, concat(key, R"(: give a list such as ["a", "b"]; no shell splits a text.)"));
        return transformed(*node.as_array(), [&](const toml::node& element) { return textIn(element, key); });
    }

    /// A bare name is left for the system to find; a path starts from the settings file.
    std::string located(const std::string& name) const {
        const fs::path path = pathFromText(name);
        return path.has_parent_path() && !path.has_root_directory() ? pathText((folder_ / path).lexically_normal())
                                                                    : name;
    }

    Words commandIn(const toml::node& node, std::string_view key) const {
        Words words = listIn(node, key);
        require(!words.empty() && !words.front().empty(), node, concat(key, ": name a program first."));
        words.front() = located(words.front());
        return words;
    }

    void readToolchain(const toml::table& table) {
        if (const toml::node* node = table.get("compiler")) {
            settings_.compiler =
                node->is_string() ? Words{located(textIn(*node, "compiler"))} : commandIn(*node, "compiler");
        }
        if (const toml::node* node = table.get("ndk")) {
            settings_.ndk = folder_ / pathFromText(textIn(*node, "ndk"));
        }
        if (const toml::node* node = table.get("android_api")) {
            settings_.androidApi = node->value_or(0);
            require(settings_.androidApi >= 21, *node, "android_api: give a level of 21 or more.");
        }
        if (const toml::node* node = table.get("blas_library")) {
            settings_.blasLibrary = textIn(*node, "blas_library");
            require(isBlasName(settings_.blasLibrary), *node, concat("blas_library: ", blasNameAdvice));
        }
    }

    void readWorker(const toml::table& table) {
        if (const toml::node* node = table.get("environment")) {
            require(node->is_table(), *node, "environment: give a table such as { OMP_NUM_THREADS = \"1\" }.");
            for (const auto& [key, value] : *node->as_table()) {
                const std::string name(key.str());
                require(!name.empty() && name.find_first_of(concat("=", '\0')) == std::string::npos, value,
                        concat("'", name, "' cannot be the name of a variable."));
                settings_.worker.environment.emplace_back(name, value.is_integer() ? concat(value.as_integer()->get())
                                                                                   : textIn(value, name));
            }
        }
        if (const toml::node* node = table.get("libraries")) {
            for (const std::string& library : listIn(*node, "libraries")) {
                require(!library.empty(), *node, "libraries: a name is empty.");
                settings_.worker.libraries.push_back(located(library));
            }
        }
        if (const toml::node* node = table.get("pre_load")) {
            settings_.worker.preLoad = commandIn(*node, "pre_load");
        }
    }

    OutputFormat formatIn(const toml::table& table, const std::string& name) const {
        const toml::node* node = table.get("output");
        for (const OutputFormat format : {OutputFormat::SharedLibrary, OutputFormat::Object, OutputFormat::Tar}) {
            if (node != nullptr && textIn(*node, "output") == nameOf(format)) {
                return format;
            }
        }
        throw mistake(node != nullptr ? node->source() : table.source(),
                      concat("the build function ", name,
                             R"( must declare its output format: output = "shared", "object" or "tar".)"));
    }

    void readFunction(const toml::table& table) {
        require(table.contains("name") && table.contains("command"), table,
                "a build function needs a name and a command.");
        const toml::node& command = *table.get("command");
        BuildFunction function{textIn(*table.get("name"), "name")};
        const Words taken = buildFunctionNames(settings_);
        require(!function.name.empty() && std::ranges::find(taken, function.name) == taken.end(), *table.get("name"),
                concat("give the build function a name other than ", join(taken, ", "), "."));
        function.output = formatIn(table, function.name);
        function.command = commandIn(command, "command");
        try {
            checkPlaceholders(function.command);
        } catch (const InputError& error) {
            throw mistake(command.source(), concat("command: ", error.what()));
        }
        require(usesPlaceholder(function.command, "output"), command,
                "command: add {output}, the file that it must write.");
        settings_.functions.push_back(std::move(function));
    }

    fs::path file_;
    fs::path folder_;
    ToolSettings settings_;
};

} // namespace

ToolSettings readToolSettings(const fs::path& settingsFile) {
    return settingsFile.empty() ? ToolSettings() : ToolReader(settingsFile).read();
}

} // namespace tw
