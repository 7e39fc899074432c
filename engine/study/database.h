#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

// SQLite behind RAII, with its errors turned into sentences about the study.
namespace tw {

class Database;

struct Blob {
    std::string_view bytes;
};

class Statement {
public:
    Statement(const Database& database, std::string_view sql);

    /// Moves to the next row; false after the last.
    bool next();

    /// Makes it ready for new parameters.
    void reset();

    /// Runs a statement that was prepared once, with these parameters.
    template <typename... Values>
    void run(const Values&... values) {
        reset();
        borrows_ = true;
        (bind(values), ...);
        borrows_ = false;
        next();
    }

    /// Reads the row's columns from left to right. NULL reads as nothing, zero or empty text. A string_view lasts
    /// until the next row.
    template <typename Value>
    Value read() {
        if constexpr (std::is_same_v<Value, std::string> || std::is_same_v<Value, std::string_view>) {
            return Value(readText());
        } else if constexpr (std::is_floating_point_v<Value>) {
            return readReal();
        } else if constexpr (std::is_integral_v<Value>) {
            return static_cast<Value>(readInteger());
        } else {
            return skipNull() ? Value() : Value(read<typename Value::value_type>());
        }
    }

    template <typename... Values>
    void readInto(Values&... values) {
        ((values = read<Values>()), ...);
    }

    /// Fills the next parameter.
    template <typename Value>
    void bind(const Value& value) {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            bindText(value);
        } else if constexpr (std::is_same_v<Value, Blob>) {
            bindBlob(value.bytes);
        } else if constexpr (std::is_floating_point_v<Value>) {
            bindReal(value);
        } else if constexpr (std::is_integral_v<Value>) {
            bindInteger(static_cast<std::int64_t>(value));
        } else if (value) {
            bind(*value);
        } else {
            bindNull();
        }
    }

private:
    bool skipNull();
    std::string_view readText();
    double readReal();
    std::int64_t readInteger();
    void bindNull();
    void bindText(std::string_view text);
    void bindBlob(std::string_view bytes);
    void bindReal(double value);
    void bindInteger(std::int64_t value);

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int parameter_ = 0;
    int column_ = 0;
    /// Whether texts outlive the step, so that SQLite need not copy them.
    bool borrows_ = false;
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
        (statement.bind(values), ...);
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

    bool isReadOnly() const;

    /// Whether the open file has been deleted or replaced.
    bool hasMoved() const;

    /// Throws unless the result is a success.
    void check(int result) const;

    sqlite3* handle() const { return connection_.get(); }

    /// The id of the row that was inserted last.
    std::int64_t lastRow() const;

private:
    std::filesystem::path file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    bool fileIsBehind_ = false;
    std::chrono::steady_clock::time_point nextCatchUp_;
};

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
