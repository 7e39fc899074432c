#include "engine/workloads/generated_source.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QFile>
#include <QSaveFile>

namespace tw {

namespace fs = std::filesystem;

fs::path generatedSource(const std::string& text, std::string_view suffix, const fs::path& module) {
    fs::path path = module.parent_path() / concat("wrapper-", shortHash(text), suffix);
    // Its name does not vouch for it: the folder may have come with someone else's study.
    if (QFile present(path);
        present.open(QIODevice::ReadOnly) && present.read(std::ssize(text) + 1).toStdString() == text) {
        return path;
    }
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    QSaveFile file(QString::fromStdString(pathText(path)));
    if (!file.open(QIODevice::WriteOnly) || file.write(text.data(), std::ssize(text)) < 0 || !file.commit()) {
        throw WorkError("unwritable_module",
                        concat("'", path, "' cannot be written (", file.errorString().toStdString(),
                               "); check that its folder is writable and has room."));
    }
    return path;
}

} // namespace tw
