#include "engine/base/qt/file_hash.h"

#include <QFile>

namespace tw {

std::string fileHashOf(const std::filesystem::path& file, QCryptographicHash::Algorithm algorithm) {
    QFile input(file);
    QCryptographicHash hash(algorithm);
    return input.open(QIODevice::ReadOnly) && hash.addData(&input) ? hash.result().toHex().toStdString() : "";
}

} // namespace tw
