#include "engine/base/qt/settings_text.h"

#include "engine/base/error.h"
#include "engine/base/qt/toml_text.h"
#include "engine/base/text.h"

#include <QFile>
#include <QSaveFile>
#include <QStringEncoder>

namespace tw {

SettingsText::SettingsText(std::filesystem::path file, IfMissing ifMissing) : file_(std::move(file)) {
    constexpr qint64 mostBytes = 1 << 20;
    QFile source(file_);
    if (ifMissing == IfMissing::Empty && (file_.empty() || !source.exists())) {
        return;
    }
    const QByteArray bytes = source.open(QIODevice::ReadOnly) ? source.read(mostBytes + 1) : QByteArray();
    if (source.error() != QFile::NoError) {
        throw InputError("bad_settings", concat("The settings file '", file_, "' cannot be read (",
                                                source.errorString().toStdString(), "); check its path."));
    }
    if (bytes.size() > mostBytes) {
        throw InputError("bad_settings", concat("'", file_, "' is too large for a settings file; check its path."));
    }
    encoding_ = QStringConverter::encodingForData(bytes);
    TomlText decoded = decodeToml(bytes);
    if (const std::optional<TomlFlaw>& flaw = decoded.flaw) {
        throw InputError("bad_settings",
                         concat(file_, flaw->line > 0 ? concat(", line ", flaw->line) : "", ": ", flaw->cause));
    }
    text = std::move(decoded.text);
}

toml::table SettingsText::parse() const {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError("bad_settings", concat(file_, ", line ", error.source().begin.line, ": ", error.description(),
                                                "; write TOML, such as tuner = \"ga\"."));
    }
}

void SettingsText::save() const {
    const QByteArray bytes =
        encoding_ ? QStringEncoder(*encoding_, QStringConverter::Flag::WriteBom)(QString::fromStdString(text))
                  : QByteArray::fromStdString(text);
    QSaveFile target(QString::fromStdString(pathText(file_)));
    if (!target.open(QIODevice::WriteOnly) || target.write(bytes) != bytes.size() || !target.commit()) {
        throw InputError("bad_settings", concat("The settings file '", file_, "' cannot be written (",
                                                target.errorString().toStdString(), "); it is as it was."));
    }
}

} // namespace tw
