#pragma once

#include "engine/study/columns.h"
#include "engine/study/study.h"

#include <sqlite3.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

// SQLite behind RAII, with its errors turned into sentences about the study.
namespace tw {

class Database;

struct Blob {
    const std::string& bytes;
};

class Statement {
public:
    Statement(const Database& database, std::string_view sql);

    /// Moves to the next row; false after the last.
    bool next();

    /// Runs a statement that was prepared once, with these parameters. True if it gives a row.
    template <typename... Values>
    bool run(const Values&... values) {
        sqlite3_reset(handle());
        bindAll(SQLITE_STATIC, values...);
        return next();
    }

    /// `texts` is SQLITE_STATIC if they outlive the step, and else SQLITE_TRANSIENT.
    template <typename... Values>
    void bindAll([[maybe_unused]] sqlite3_destructor_type texts, const Values&... values) {
        [[maybe_unused]] int position = 0;
        (check(bind(++position, values, texts)), ...);
    }

    /// Reads the row's columns from left to right. NULL reads as nothing, zero or empty text, and a container is read
    /// from JSON. A string_view lasts until the next row.
    template <typename Value>
    Value read() {
        const int column = column_++;
        if constexpr (std::is_same_v<Value, std::string> || std::is_same_v<Value, std::string_view>) {
            const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle(), column));
            return bytes == nullptr ? Value() : Value(bytes, sqlite3_column_bytes(handle(), column));
        } else if constexpr (std::is_floating_point_v<Value>) {
            return sqlite3_column_double(handle(), column);
        } else if constexpr (std::is_integral_v<Value>) {
            return static_cast<Value>(sqlite3_column_int64(handle(), column));
        } else if constexpr (requires(Value value) { value.has_value(); }) {
            if (sqlite3_column_type(handle(), column) == SQLITE_NULL) {
                return std::nullopt;
            }
            column_ = column;
            return read<typename Value::value_type>();
        } else {
            column_ = column;
            return fromColumn<Value>(read<std::string_view>());
        }
    }

    template <typename... Values>
    void readInto(Values&... values) {
        ((values = read<Values>()), ...);
    }

private:
    template <typename Value>
    int bind(int position, const Value& value, sqlite3_destructor_type texts) {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            // SQLite takes a null pointer for NULL, so empty text needs an address too.
            const std::string_view text = value;
            return sqlite3_bind_text64(handle(), position, text.empty() ? "" : text.data(), text.size(), texts,
                                       SQLITE_UTF8);
        } else if constexpr (std::is_same_v<Value, Blob>) {
            return sqlite3_bind_blob64(handle(), position, value.bytes.data(), value.bytes.size(), texts);
        } else if constexpr (std::is_floating_point_v<Value>) {
            return sqlite3_bind_double(handle(), position, value);
        } else if constexpr (std::is_integral_v<Value>) {
            return sqlite3_bind_int64(handle(), position, static_cast<std::int64_t>(value));
        } else {
            return value ? bind(position, *value, texts) : sqlite3_bind_null(handle(), position);
        }
    }

    sqlite3_stmt* handle() const { return statement_.get(); }
    void check(int result) const;

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int column_ = 0;
};

class Database {
public:
    enum class Access {
        /// Takes no lock and ignores the write-ahead log, so it creates no file.
        Frozen,
        ReadOnly,
        ReadWrite,
        Create,
    };

    Database(const std::filesystem::path& file, Access access);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// Runs statements that have no parameters.
    void script(const char* sql) const;

    /// Like script(), but false if a lock was not to be had within the wait.
    bool tryScript(const char* sql, int waitMilliseconds) const;

    template <typename... Values>
    Statement query(std::string_view sql, const Values&... values) const {
        Statement statement(*this, sql);
        statement.bindAll(SQLITE_TRANSIENT, values...);
        return statement;
    }

    template <typename... Values>
    void execute(std::string_view sql, const Values&... values) const {
        query(sql, values...).next();
    }

    /// Returns the new row's id.
    template <typename... Values>
    std::int64_t insert(std::string_view sql, const Values&... values) const {
        execute(sql, values...);
        return lastRow();
    }

    /// The first column of the first row, or nothing if that is missing or NULL.
    template <typename Value, typename... Values>
    std::optional<Value> value(std::string_view sql, const Values&... values) const {
        Statement statement = query(sql, values...);
        return statement.next() ? statement.read<std::optional<Value>>() : std::nullopt;
    }

    /// The file's first bytes, padded with zeros. Reading them through a descriptor of our own would be wrong:
    /// closing it drops the POSIX locks of every connection in this process.
    std::string firstBytes(int count) const;

    /// From now on a commit also copies the write-ahead log into the file, if a second has passed since that was last
    /// tried. The file is then whole by itself, and little behind.
    void keepFileCurrent();

    /// The same without a commit, for a writer that falls idle.
    void catchUpFile();

    /// Swaps the file for a temporary copy of it, which no other connection sees.
    void goOnWithCopy();
    bool isCopy() const { return *sqlite3_db_filename(handle(), "main") == 0; }

    bool isReadOnly() const { return sqlite3_db_readonly(handle(), "main") == 1; }

    /// Whether the open file has been deleted or replaced.
    bool hasMoved() const;

    /// Throws unless the result is a success.
    void check(int result) const;

    sqlite3* handle() const { return connection_.get(); }

    /// The id of the row that was inserted last.
    std::int64_t lastRow() const { return sqlite3_last_insert_rowid(handle()); }

private:
    void connect(const std::string& name, int flags);

    std::filesystem::path file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close_v2};
    bool fileIsBehind_ = false;
    std::chrono::steady_clock::time_point nextCatchUp_;
};

inline auto& Study::database() const {
    return *database_;
}

/// Rolls back unless it is committed. Within another transaction it does nothing.
class Transaction {
public:
    enum class Kind { Read, Write };

    Transaction(const Database& database, Kind kind);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    const Database& database_;
    bool open_;
};

[[noreturn]] void refuseDamaged(const std::filesystem::path& file, std::string_view detail);

} // namespace tw
