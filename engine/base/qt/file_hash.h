#pragma once

#include <QCryptographicHash>

#include <filesystem>
#include <string>

namespace tw {

/// In hexadecimal digits. Empty if the file cannot be read.
std::string fileHashOf(const std::filesystem::path& file,
                       QCryptographicHash::Algorithm algorithm = QCryptographicHash::Sha256);

} // namespace tw
