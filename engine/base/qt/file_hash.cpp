#include "engine/base/qt/file_hash.h"

#include <QCryptographicHash>
#include <QFile>

namespace tw {

std::string fileHashOf(const std::filesystem::path& file) {
    QFile input(file);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    return input.open(QIODevice::ReadOnly) && hash.addData(&input) ? hash.result().toHex().toStdString() : "";
}

} // namespace tw
