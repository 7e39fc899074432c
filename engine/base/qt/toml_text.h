#pragma once

#include <QByteArray>

#include <optional>
#include <string>

namespace tw {

struct TomlFlaw {
    /// Zero if it is not known.
    std::size_t line = 0;
    /// With its remedy.
    std::string cause;
};

struct TomlText {
    /// As UTF-8.
    std::string text;
    /// What the parser would misread, explain badly or not survive.
    std::optional<TomlFlaw> flaw;
};

/// The bytes are UTF-8, unless they start with another encoding's byte order mark.
TomlText decodeToml(const QByteArray& bytes);

} // namespace tw
