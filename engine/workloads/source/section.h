#pragma once

#include "engine/workloads/source/names.h"
#include "engine/workloads/source/scalars.h"

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The keys of a kernel file, read so that every mistake names its line and key.
namespace tw {

/// Where a mistake is.
struct Place {
    std::filesystem::path file;
    /// Zero if it has none.
    std::size_t line = 0;
    std::string key;

    std::string described(const std::string& mistake) const;

    /// Throws InputError.
    [[noreturn]] void refuse(const std::string& mistake) const;
};

/// A key's value. Asking for it as what it is not throws InputError.
class Entry {
public:
    Entry(const toml::node& node, const std::filesystem::path& file, std::string key)
        : node_(&node), place_{file, node.source().begin.line, std::move(key)} {}

    const toml::node& node() const { return *node_; }
    const Place& place() const { return place_; }
    [[noreturn]] void refuse(const std::string& mistake) const { place_.refuse(mistake); }

    std::string text() const;
    std::string identifier() const;
    /// Its position among the names.
    std::size_t choice(const std::vector<std::string>& names) const;
    /// A number as it is written, or what an expression in quotes gives. It is finite.
    python::Value numeric(const Scalars& scalars) const;
    double number(const Scalars& scalars = {}) const { return python::realOf(numeric(scalars)); }
    /// A float such as 2e9 passes if it is whole.
    std::optional<std::int64_t> integer(const Scalars& scalars) const;
    std::int64_t positiveInteger(const Scalars& scalars) const;
    std::vector<Entry> list() const;

    /// Of something that exists, from the kernel file's folder.
    std::filesystem::path file() const { return existing(std::filesystem::file_type::regular, "file"); }
    std::filesystem::path folder() const { return existing(std::filesystem::file_type::directory, "folder"); }

private:
    std::filesystem::path existing(std::filesystem::file_type type, std::string_view noun) const;

    const toml::node* node_;
    Place place_;
};

/// A table.
class Section {
public:
    explicit Section(Entry entry);

    /// Refuses any other key.
    void allowOnly(const std::vector<std::string>& keys) const;

    std::optional<Entry> find(std::string_view key) const;
    Entry require(std::string_view key, std::string_view example) const;
    /// Empty if the key is absent.
    std::vector<Entry> list(std::string_view key) const;

    /// In the file's order.
    std::vector<std::string> keys() const;
    [[noreturn]] void refuse(const std::string& mistake) const { entry_.refuse(mistake); }

private:
    Entry entry_;
};

} // namespace tw
