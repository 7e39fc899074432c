#include "engine/workloads/source/section.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/names.h"

#include <algorithm>
#include <cmath>

namespace tw {

namespace fs = std::filesystem;

std::string Place::described(const std::string& mistake) const {
    return concat(file, line == 0 ? "" : concat(", line ", line), ": ", key.empty() ? "" : key + ": ", mistake);
}

void Place::refuse(const std::string& mistake) const {
    throw InputError("bad_kernel_file", described(mistake));
}

std::string Entry::text() const {
    if (!node_->is_string()) {
        refuse("give a text in quotes.");
    }
    const std::string& text = node_->as_string()->get();
    if (text.find('\0') != std::string::npos) {
        refuse("the text holds a zero byte; remove it.");
    }
    return text;
}

std::string Entry::identifier() const {
    if (!isIdentifier(text())) {
        refuse(concat("'", text(), "' is not a name in C; use letters, digits and underscores."));
    }
    return text();
}

std::size_t Entry::choice(const std::vector<std::string>& names) const {
    const auto found = std::ranges::find(names, text());
    if (found == names.end()) {
        refuse(concat("'", text(), "' is unknown", choiceAmong(text(), names)));
    }
    return found - names.begin();
}

python::Value Entry::numeric(const Scalars& scalars) const {
    if (node_->is_integer()) {
        return node_->as_integer()->get();
    }
    python::Value value = node_->value_exact<double>().value_or(NAN);
    try {
        if (node_->is_string()) {
            value = python::Expression(text(), scalars.names).evaluate([&](std::size_t position) -> const auto& {
                return scalars.values[position];
            });
        }
        if (!std::isfinite(python::realOf(value))) {
            refuse("give a number, or an expression in quotes.");
        }
    } catch (const python::ExpressionError& error) {
        refuse(concat("\"", text(), "\" gives no number: ", error.what(), "."));
    }
    return value;
}

std::optional<std::int64_t> Entry::integer(const Scalars& scalars) const {
    const python::Value value = numeric(scalars);
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        return *whole;
    }
    const double real = python::realOf(value);
    return std::abs(real) <= 0x1p53 && real == std::floor(real) ? std::optional(static_cast<std::int64_t>(real))
                                                                : std::nullopt;
}

std::int64_t Entry::positiveInteger(const Scalars& scalars) const {
    const std::optional<std::int64_t> value = integer(scalars);
    if (value.value_or(0) < 1) {
        refuse(concat("give a whole number of at least 1, not ", number(scalars), "."));
    }
    return *value;
}

std::vector<Entry> Entry::list() const {
    if (!node_->is_array()) {
        refuse("give a list in square brackets.");
    }
    return transformed(*node_->as_array(),
                       [this](const toml::node& item) { return Entry(item, place_.file, place_.key); });
}

fs::path Entry::existing(fs::file_type type, std::string_view noun) const {
    // A file written on Windows must serve elsewhere too.
    std::string written = text();
    if (std::ranges::any_of(written, [](unsigned char letter) { return letter < ' '; })) {
        refuse("in double quotes, a backslash starts an escape; write paths with / or in single quotes.");
    }
    std::ranges::replace(written, '\\', '/');
    const fs::path path = place_.file.parent_path() / pathFromText(written);
    std::error_code error;
    if (fs::status(path, error).type() == type) {
        return fs::weakly_canonical(path.parent_path(), error) / path.filename();
    }
    std::vector<std::string> neighbours;
    for (fs::directory_iterator next(path.parent_path(), error); !error && next != fs::directory_iterator();
         next.increment(error)) {
        if (std::error_code ignored; next->status(ignored).type() == type && next->path() != place_.file) {
            neighbours.push_back(pathText(next->path().filename()));
        }
    }
    std::ranges::sort(neighbours);
    const std::string nearest = nearestName(pathText(path.filename()), neighbours);
    refuse(concat("there is no ", noun, " '", path, "'",
                  nearest.empty() ? "; paths start from the kernel file's folder."
                                  : concat("; did you mean '", nearest, "'?")));
}

Section::Section(Entry entry) : entry_(std::move(entry)) {
    if (!entry_.node().is_table()) {
        refuse("give a table of keys and values.");
    }
}

void Section::allowOnly(const std::vector<std::string>& allowed) const {
    for (const std::string& key : keys()) {
        if (std::ranges::count(allowed, key) == 0) {
            find(key)->refuse(concat("this key is unknown", choiceAmong(key, allowed)));
        }
    }
}

std::optional<Entry> Section::find(std::string_view key) const {
    const toml::node* node = entry_.node().as_table()->get(key);
    if (node == nullptr) {
        return std::nullopt;
    }
    const Place& place = entry_.place();
    return Entry(*node, place.file, concat(place.key, place.key.empty() ? "" : ".", key));
}

Entry Section::require(std::string_view key, std::string_view example) const {
    if (!find(key)) {
        refuse(concat("the key '", key, "' is missing; add such as ", key, " = ", example, "."));
    }
    return *find(key);
}

std::vector<Entry> Section::list(std::string_view key) const {
    return find(key) ? find(key)->list() : std::vector<Entry>();
}

std::vector<std::string> Section::keys() const {
    std::vector<toml::key> keys = transformed(*entry_.node().as_table(), [](const auto& entry) { return entry.first; });
    std::ranges::sort(
        keys, {}, [](const toml::key& key) { return std::pair(key.source().begin.line, key.source().begin.column); });
    return transformed(keys, [](const toml::key& key) { return std::string(key.str()); });
}

} // namespace tw
