#include "engine/interchange/output_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study.h"

#include <QFile>
#include <QSaveFile>

namespace tw {
namespace {

std::string cannotWrite(const std::filesystem::path& path, const std::string& reason) {
    return concat("Cannot write ", path, ": ", reason, ". Choose another path.");
}

void writeThrough(QFileDevice& file, const std::filesystem::path& path,
                  const std::function<void(const TextSink&)>& contents) {
    if (!file.open(QIODevice::WriteOnly)) {
        throw InputError("unwritable_output", cannotWrite(path, file.errorString().toStdString()));
    }
    const auto require = [&](bool written) {
        if (!written) {
            throw WorkError("write_failed", cannotWrite(path, file.errorString().toStdString()));
        }
    };
    contents([&](std::string_view piece) {
        require(file.write(piece.data(), static_cast<qint64>(piece.size())) == std::ssize(piece));
    });
    require(file.flush());
}

} // namespace

void writeOutputFile(const std::filesystem::path& path, std::string_view contents) {
    writeOutputFile(path, [&](const TextSink& write) { write(contents); });
}

void writeOutputFile(const std::filesystem::path& path, const std::function<void(const TextSink&)>& contents) {
    const QString name = QString::fromStdString(pathText(path));
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (is_directory(status) || !path.has_filename()) {
        throw InputError("unwritable_output", cannotWrite(path, "it names a folder, not a file"));
    }
    if (is_other(status)) {
        // A pipe or a terminal is written to, never replaced.
        QFile stream(name);
        writeThrough(stream, path, contents);
        return;
    }
    if (exists(status) && Study::isStudy(path)) {
        throw InputError("unwritable_output", cannotWrite(path, "it is a study, which would be lost"));
    }
    std::filesystem::create_directories(path.parent_path(), error);
    QSaveFile file(name);
    writeThrough(file, path, contents);
    if (!file.commit()) {
        throw WorkError("write_failed", cannotWrite(path, file.errorString().toStdString()));
    }
}

} // namespace tw
