#pragma once

#include <QStringConverter>
#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>

namespace tw {

/// A settings file's text as UTF-8, whichever Unicode encoding an editor gave it. All of it throws InputError.
class SettingsText {
public:
    enum class IfMissing { Refuse, Empty };

    explicit SettingsText(std::filesystem::path file, IfMissing ifMissing = IfMissing::Refuse);

    toml::table parse() const;

    /// All at once, through a link, and with the file's encoding and permissions.
    void save() const;

    std::string text;

private:
    std::filesystem::path file_;
    std::optional<QStringConverter::Encoding> encoding_;
};

} // namespace tw
