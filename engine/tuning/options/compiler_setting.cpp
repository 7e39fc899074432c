#include "engine/tuning/options/compiler_setting.h"

#include "engine/base/error.h"
#include "engine/base/qt/settings_text.h"
#include "engine/base/qt/toml_edit.h"

#include <QLockFile>

namespace tw {

void storeCompiler(const std::filesystem::path& settingsFile, const std::vector<std::string>& command) {
    std::error_code ignored;
    std::filesystem::create_directories(settingsFile.parent_path(), ignored);
    QLockFile lock(QString::fromStdString(pathText(settingsFile) + ".lock"));
    if (!lock.tryLock(10'000)) {
        throw InputError("bad_settings", concat("The settings file '", settingsFile,
                                                "' cannot be changed now; check that you may write beside it."));
    }
    SettingsText settings(settingsFile, SettingsText::IfMissing::Empty);
    if (command.empty()) {
        removeTomlKey(settings.text, {"toolchain"}, "compiler");
    } else {
        setTomlKey(settings.text, {"toolchain"}, "compiler",
                   command.size() == 1 ? tomlLiteral(command.front()) : tomlLiteral(command));
    }
    settings.save();
}

} // namespace tw
