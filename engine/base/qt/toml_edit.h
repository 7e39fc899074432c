#pragma once

#include "engine/base/text.h"

#include <concepts>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Changes a TOML text and keeps all else: comments, layout, order and line ends. SettingsText loads and saves one.
namespace tw {

std::string tomlLiteral(std::string_view text);
std::string tomlLiteral(double number);
std::string tomlLiteral(std::integral auto number) {
    return concat(number);
}
template <typename... Kinds>
std::string tomlLiteral(const std::variant<Kinds...>& value) {
    return std::visit([](const auto& held) { return tomlLiteral(held); }, value);
}
template <typename Item>
std::string tomlLiteral(const std::vector<Item>& items) {
    return concat("[", join(items, ", ", [](const Item& item) { return tomlLiteral(item); }), "]");
}

/// {} is the top level, {"knobs"} is [knobs], and {"args", 2} is the third [[args]].
struct TomlTable {
    std::string name;
    std::optional<std::size_t> index;
};

// These throw InputError, and leave the text as it was, if it is not TOML or would come to mean anything but the
// change.

/// Each key with its value as it is written, in the text's order. Tables with a header are given on one line.
std::vector<std::pair<std::string, std::string>> tomlKeys(const std::string& text, const TomlTable& table);
/// How many [[name]] there are.
std::size_t tomlTableCount(const std::string& text, const std::string& name);

/// `literal` is TOML, such as `[8, 16]` or `{ flags = ["-O2"] }`. A new key goes last in its table. A missing table is
/// added, as is the one after the last of an array.
void setTomlKey(std::string& text, const TomlTable& table, const std::string& key, const std::string& literal);
/// With the comment on its line. A key that is absent is no mistake.
void removeTomlKey(std::string& text, const TomlTable& table, const std::string& key);
void renameTomlKey(std::string& text, const TomlTable& table, const std::string& key, const std::string& name);
void removeTomlTable(std::string& text, const TomlTable& table);

} // namespace tw
