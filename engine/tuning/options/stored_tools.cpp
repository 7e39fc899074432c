#include "engine/tuning/options/stored_tools.h"

#include "engine/base/error.h"
#include "engine/base/qt/settings_text.h"
#include "engine/base/qt/toml_edit.h"

#include <QLockFile>

namespace tw {
namespace {

/// An empty literal removes the key.
void storeSetting(const std::filesystem::path& settingsFile, const TomlTable& table, const std::string& key,
                  const std::string& literal) {
    std::error_code ignored;
    std::filesystem::create_directories(settingsFile.parent_path(), ignored);
    QLockFile lock(QString::fromStdString(pathText(settingsFile) + ".lock"));
    if (!lock.tryLock(10'000)) {
        throw InputError("bad_settings", concat("The settings file '", settingsFile,
                                                "' cannot be changed now; check that you may write beside it."));
    }
    SettingsText settings(settingsFile, SettingsText::IfMissing::Empty);
    if (literal.empty()) {
        removeTomlKey(settings.text, table, key);
    } else {
        setTomlKey(settings.text, table, key, literal);
    }
    settings.save();
}

} // namespace

void storeCompiler(const std::filesystem::path& settingsFile, const std::vector<std::string>& command) {
    storeSetting(settingsFile, {"toolchain"}, "compiler",
                 command.empty()       ? ""
                 : command.size() == 1 ? tomlLiteral(command.front())
                                       : tomlLiteral(command));
}

void storeBlasLibrary(const std::filesystem::path& settingsFile, const std::string& name) {
    storeSetting(settingsFile, {"toolchain"}, "blas_library", name.empty() ? "" : tomlLiteral(name));
}

void storeOnnxRuntime(const std::filesystem::path& settingsFile, const std::string& setting) {
    storeSetting(settingsFile, {}, "onnxruntime", setting.empty() ? "" : tomlLiteral(setting));
}

} // namespace tw
