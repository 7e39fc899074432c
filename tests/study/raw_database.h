#pragma once

#include "engine/base/text.h"

#include <sqlite3.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace tw::test {

/// A study as another program sees it.
class RawDatabase {
public:
    explicit RawDatabase(const std::filesystem::path& file) { sqlite3_open(pathText(file).c_str(), &connection_); }
    RawDatabase(const RawDatabase&) = delete;
    RawDatabase& operator=(const RawDatabase&) = delete;
    ~RawDatabase() { sqlite3_close(connection_); }

    /// Returns the first column of the last row.
    std::string run(const std::string& sql) {
        std::string last;
        const auto keep = [](void* text, int, char** values, char**) {
            *static_cast<std::string*>(text) = values[0] == nullptr ? "" : values[0];
            return 0;
        };
        if (sqlite3_exec(connection_, sql.c_str(), keep, &last, nullptr) != SQLITE_OK) {
            throw std::runtime_error(sqlite3_errmsg(connection_));
        }
        return last;
    }

private:
    sqlite3* connection_ = nullptr;
};

} // namespace tw::test
