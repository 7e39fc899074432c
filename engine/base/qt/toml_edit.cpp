#include "engine/base/qt/toml_edit.h"

#include "engine/base/error.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace tw {
namespace {

toml::table parsedForEditing(const std::string& text) {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError("bad_toml", concat("Line ", error.source().begin.line, " is not TOML (", error.description(),
                                            "); correct it in an editor."));
    }
}

std::string tomlKeyName(const std::string& key) {
    constexpr std::string_view bare = "0123456789_-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !key.empty() && key.find_first_not_of(bare) == std::string::npos ? key : tomlLiteral(key);
}

/// Whether it stands after an equals sign, and not under a header or behind dotted keys.
bool isWrittenInPlace(const toml::node& node) {
    const toml::node& first = node.is_array_of_tables() ? node.as_array()->front() : node;
    return !first.is_table() || first.as_table()->is_inline();
}

/// One change, made both in the text and in what it means, so that the two can be compared.
class TomlChange {
public:
    TomlChange(const std::string& text, TomlTable place)
        : text_(text), root_(parsedForEditing(text)), place_(std::move(place)),
          newline_(text.find("\r\n") == std::string::npos ? "\n" : "\r\n") {}

    toml::table* table() {
        return place_.name.empty() ? &root_
               : place_.index      ? root_[place_.name][*place_.index].as_table()
                                   : root_[place_.name].as_table();
    }

    std::string written(const toml::node& node) const {
        if (isWrittenInPlace(node) || !node.is_table()) {
            return text_.substr(offsetOf(node.source().begin),
                                offsetOf(node.source().end) - offsetOf(node.source().begin));
        }
        std::vector<std::string> parts;
        for (const auto& [key, value] : *node.as_table()) {
            parts.push_back(concat(tomlKeyName(std::string(key.str())), " = ", written(value)));
        }
        return concat("{ ", join(parts, ", "), " }");
    }

    void set(const std::string& key, const std::string& literal) {
        toml::table given = parsedForEditing(concat("value = ", literal));
        const std::string line = concat(tomlKeyName(key), " = ", literal);
        if (table() == nullptr) {
            addTable(line);
        } else if (const toml::node* old = table()->get(key)) {
            replace(offsetOf(old->source().begin), offsetOf(old->source().end), literal);
        } else if (table()->is_inline()) {
            const std::size_t last = text_.find_last_not_of(" \t", offsetOf(table()->source().end) - 2) + 1;
            replace(last, last, concat(table()->empty() ? " " : ", ", line));
        } else {
            addLine(line);
        }
        if (table() != nullptr) {
            table()->insert_or_assign(key, std::move(given.at("value")));
        }
    }

    void remove(const std::string& key) {
        const auto entry = table()->find(key);
        if (table()->is_inline()) {
            removeItem(offsetOf(entry->first.source().begin), offsetOf(entry->second.source().end));
        } else {
            removeLines(entry->first.source().begin.line, lastLineOf(entry->second));
        }
        table()->erase(entry);
    }

    void rename(const std::string& key, const std::string& name) {
        const auto entry = table()->find(key);
        replace(offsetOf(entry->first.source().begin), offsetOf(entry->first.source().end), tomlKeyName(name));
        table()->insert(name, std::move(entry->second));
        table()->erase(key);
    }

    void removeTable() {
        const toml::source_region region = table()->source();
        if (table()->is_inline() && place_.index) {
            removeItem(offsetOf(region.begin), offsetOf(region.end));
        } else {
            const std::size_t line = region.begin.line;
            const bool blankBefore = line > 1 && text_.compare(startOf(line - 1), newline_.size(), newline_) == 0;
            removeLines(line - (blankBefore ? 1 : 0), lastLineOf(*table()));
        }
        toml::array* array = root_[place_.name].as_array();
        if (array != nullptr && place_.index && (array->size() > 1 || isWrittenInPlace(*array))) {
            array->erase(array->begin() + static_cast<std::ptrdiff_t>(*place_.index));
        } else {
            root_.erase(place_.name);
        }
    }

    std::string result(const std::string& subject) const {
        bool sound = false;
        try {
            sound = toml::parse(text_) == root_;
        } catch (const toml::parse_error&) {
            sound = false;
        }
        if (!sound) {
            throw InputError("bad_toml", concat("'", subject,
                                                "' cannot be changed in the way that the file is written, so it was "
                                                "left as it is; change it in an editor."));
        }
        return text_;
    }

private:
    std::size_t startOf(std::size_t line) const {
        std::size_t at = 0;
        for (; line > 1 && at < text_.size(); --line) {
            at = std::min(text_.find('\n', at), text_.size() - 1) + 1;
        }
        return at;
    }

    /// Columns count characters, and not bytes.
    std::size_t offsetOf(toml::source_position position) const {
        std::size_t at = startOf(position.line);
        for (std::size_t column = 1; column < position.column && at < text_.size(); ++column) {
            ++at;
            while (at < text_.size() && (static_cast<unsigned char>(text_[at]) & 0xc0) == 0x80) {
                ++at;
            }
        }
        return at;
    }

    static std::size_t lastLineOf(const toml::node& node) {
        if (isWrittenInPlace(node) || !node.is_table()) {
            return node.source().end.line;
        }
        std::size_t last = node.source().begin.line;
        for (const auto& entry : *node.as_table()) {
            last = std::max(last, lastLineOf(entry.second));
        }
        return last;
    }

    void replace(std::size_t from, std::size_t to, const std::string& text) { text_.replace(from, to - from, text); }
    void removeLines(std::size_t first, std::size_t last) { replace(startOf(first), startOf(last + 1), ""); }

    /// With one of the commas around it.
    void removeItem(std::size_t from, std::size_t to) {
        const std::size_t after = text_.find_first_not_of(" \t", to);
        const std::size_t before = text_.find_last_not_of(" \t", from - 1);
        if (after < text_.size() && text_[after] == ',') {
            replace(from, std::min(text_.find_first_not_of(" \t", after + 1), text_.size()), "");
        } else {
            replace(text_[before] == ',' ? before : from, to, "");
        }
    }

    void insertLines(std::size_t at, const std::string& lines) {
        replace(at, at, concat(at > 0 && text_[at - 1] != '\n' ? newline_ : "", lines, newline_));
    }

    void addLine(const std::string& line) {
        std::size_t last = place_.name.empty() ? 0 : table()->source().begin.line;
        // Indented as the last key is, and behind the same dotted name.
        std::string lead;
        for (const auto& [key, value] : *table()) {
            if (isWrittenInPlace(value) && value.source().end.line >= last) {
                last = value.source().end.line;
                const std::size_t start = startOf(key.source().begin.line);
                lead = text_.substr(start, offsetOf(key.source().begin) - start);
            }
        }
        insertLines(startOf(last + 1), lead + line);
    }

    void addTable(const std::string& line) {
        const std::string name = tomlKeyName(place_.name);
        toml::array* array = root_[place_.name].as_array();
        const bool hasOthers = array != nullptr && !array->empty();
        if (hasOthers && isWrittenInPlace(*array)) {
            const std::size_t end = offsetOf(array->back().source().end);
            replace(end, end, concat(", { ", line, " }"));
        } else {
            const std::string header = place_.index ? concat("[[", name, "]]") : concat("[", name, "]");
            insertLines(hasOthers ? startOf(lastLineOf(array->back()) + 1) : text_.size(),
                        concat(text_.empty() ? "" : newline_, header, newline_, line));
        }
        if (!place_.index) {
            root_.insert(place_.name, toml::table());
        } else if (toml::array* tables = root_.insert(place_.name, toml::array()).first->second.as_array()) {
            tables->push_back(toml::table());
        }
    }

    std::string text_;
    toml::table root_;
    TomlTable place_;
    std::string newline_;
};

} // namespace

std::string tomlLiteral(std::string_view text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(std::string(text)), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::string tomlLiteral(double number) {
    const std::string text = numberText(number);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::vector<std::pair<std::string, std::string>> tomlKeys(const std::string& text, const TomlTable& table) {
    TomlChange reading(text, table);
    std::vector<std::pair<toml::source_position, std::string>> order;
    if (const toml::table* found = reading.table()) {
        for (const auto& entry : *found) {
            order.emplace_back(entry.first.source().begin, entry.first.str());
        }
    }
    std::ranges::sort(order, [](const auto& one, const auto& other) { return one.first < other.first; });
    return transformed(order, [&](const auto& key) {
        return std::pair(key.second, reading.written(reading.table()->at(key.second)));
    });
}

std::size_t tomlTableCount(const std::string& text, const std::string& name) {
    const toml::table root = parsedForEditing(text);
    return root[name].is_array_of_tables() ? root[name].as_array()->size() : 0;
}

void setTomlKey(std::string& text, const TomlTable& table, const std::string& key, const std::string& literal) {
    std::string changed = text;
    if (TomlChange look(text, table);
        look.table() != nullptr && look.table()->contains(key) && !isWrittenInPlace(look.table()->at(key))) {
        removeTomlKey(changed, table, key);
    }
    TomlChange change(changed, table);
    change.set(key, literal);
    text = change.result(key);
}

void removeTomlKey(std::string& text, const TomlTable& table, const std::string& key) {
    if (TomlChange change(text, table); change.table() != nullptr && change.table()->contains(key)) {
        change.remove(key);
        text = change.result(key);
    }
}

void renameTomlKey(std::string& text, const TomlTable& table, const std::string& key, const std::string& name) {
    if (TomlChange change(text, table); key != name && change.table() != nullptr && change.table()->contains(key)) {
        if (change.table()->contains(name)) {
            throw InputError("bad_toml", concat("There is a '", name, "' already; choose another name."));
        }
        change.rename(key, name);
        text = change.result(key);
    }
}

void removeTomlTable(std::string& text, const TomlTable& table) {
    if (TomlChange change(text, table); change.table() != nullptr && !table.name.empty()) {
        change.removeTable();
        text = change.result(table.name);
    }
}

} // namespace tw
