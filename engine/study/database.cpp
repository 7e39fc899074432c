#include "engine/study/database.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <sqlite3.h>

namespace tw {
namespace {

constexpr int lockWaitMilliseconds = 10'000;

std::string uriOf(const std::filesystem::path& file) {
    const std::u8string path = file.generic_u8string();
    std::string uri = path.starts_with(u8'/') ? "file://" : "file:///";
    for (const char8_t letter : path) {
        uri += letter == u8'%'   ? "%25"
               : letter == u8'?' ? "%3F"
               : letter == u8'#' ? "%23"
                                 : std::string(1, static_cast<char>(letter));
    }
    return uri;
}

int flagsOf(Database::Access access) {
    switch (access) {
    case Database::Access::Frozen:
    case Database::Access::ReadOnly:
        // The URI makes the file read-only. The flag would do so to the stand-in tables in memory as well.
        return SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI;
    case Database::Access::ReadWrite:
        return SQLITE_OPEN_READWRITE;
    case Database::Access::Create:
        break;
    }
    return SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
}

/// A checkpoint that gives up on a reader would copy some pages and not others, and leave the file unusable without its
/// log. An interrupted one copies none.
int waitBrieflyThenInterrupt(void* connection, int timesWaited) {
    constexpr int mostWaits = 10;
    constexpr int waitMilliseconds = 5;
    if (timesWaited >= mostWaits) {
        sqlite3_interrupt(static_cast<sqlite3*>(connection));
        return 0;
    }
    sqlite3_sleep(waitMilliseconds);
    return 1;
}

} // namespace

void refuseDamaged(const std::filesystem::path& file, std::string_view detail) {
    throw InputError("damaged_study",
                     concat("The study '", file, "' is damaged (", detail, "); restore it from a copy."));
}

Database::Database(const std::filesystem::path& file, Access access)
    : file_(file), connection_(nullptr, sqlite3_close_v2) {
    const std::string name = access == Access::Frozen     ? uriOf(file) + "?mode=ro&immutable=1"
                             : access == Access::ReadOnly ? uriOf(file) + "?mode=ro"
                                                          : pathText(file);
    sqlite3* connection = nullptr;
    const int result = sqlite3_open_v2(name.c_str(), &connection, flagsOf(access) | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(result);
    sqlite3_busy_timeout(connection, lockWaitMilliseconds);
    // A study may come from anyone: nothing in its schema gets to run.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::check(int result) const {
    const auto detail = [&] { return handle() == nullptr ? sqlite3_errstr(result) : sqlite3_errmsg(handle()); };
    switch (result & 0xff) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return;
    case SQLITE_NOMEM:
        throw std::bad_alloc();
    case SQLITE_FULL:
        throw WorkError("disk_full", concat("The disk that holds '", file_, "' is full; free some space."));
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        throw WorkError("study_locked", concat("Another program is writing to '", file_, "'; close it and try again."));
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        throw InputError("study_inaccessible", concat("'", file_, "' cannot be used (", detail(),
                                                      "); check its permissions and those of its folder."));
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: // A missing table or column.
        refuseDamaged(file_, detail());
    default:
        throw WorkError("study_failed", concat("Access to '", file_, "' failed (", detail(), "); check its disk."));
    }
}

void Database::script(const char* sql) const {
    check(sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr));
}

bool Database::tryScript(const char* sql, int waitMilliseconds) const {
    sqlite3_busy_timeout(handle(), waitMilliseconds);
    const int result = sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr);
    sqlite3_busy_timeout(handle(), lockWaitMilliseconds);
    if (result == SQLITE_BUSY) {
        return false;
    }
    check(result);
    return true;
}

std::int64_t Database::lastRow() const {
    return sqlite3_last_insert_rowid(handle());
}

std::string Database::firstBytes(int count) const {
    std::string bytes(count, '\0');
    sqlite3_file* file = nullptr;
    sqlite3_file_control(handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    if (file != nullptr && file->pMethods != nullptr) {
        file->pMethods->xRead(file, bytes.data(), count, 0);
    }
    return bytes;
}

void Database::keepFileCurrent() {
    const auto afterCommit = [](void* self, sqlite3* /*connection*/, const char* /*name*/, int /*pages*/) {
        auto* database = static_cast<Database*>(self);
        database->fileIsBehind_ = true;
        database->catchUpFile();
        return SQLITE_OK;
    };
    sqlite3_wal_hook(handle(), afterCommit, this);
}

void Database::catchUpFile() {
    using Clock = std::chrono::steady_clock;
    if (!fileIsBehind_ || Clock::now() < nextCatchUp_) {
        return;
    }
    sqlite3_busy_handler(handle(), waitBrieflyThenInterrupt, handle());
    fileIsBehind_ = sqlite3_wal_checkpoint_v2(handle(), "main", SQLITE_CHECKPOINT_FULL, nullptr, nullptr) != SQLITE_OK;
    sqlite3_busy_timeout(handle(), lockWaitMilliseconds);
    nextCatchUp_ = Clock::now() + std::chrono::seconds(1);
}

bool Database::isReadOnly() const {
    return sqlite3_db_readonly(handle(), "main") == 1;
}

bool Database::hasMoved() const {
    int moved = 0;
    sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

Statement::Statement(const Database& database, std::string_view sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* statement = nullptr;
    database.check(
        sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
    statement_.reset(statement);
}

bool Statement::next() {
    column_ = 0;
    const int result = sqlite3_step(statement_.get());
    database_->check(result);
    return result == SQLITE_ROW;
}

void Statement::reset() {
    sqlite3_reset(statement_.get());
    parameter_ = 0;
}

bool Statement::skipNull() {
    const bool null = sqlite3_column_type(statement_.get(), column_) == SQLITE_NULL;
    column_ += null ? 1 : 0;
    return null;
}

std::string_view Statement::readText() {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column_));
    const int size = sqlite3_column_bytes(statement_.get(), column_++);
    return bytes == nullptr ? std::string_view() : std::string_view(bytes, size);
}

double Statement::readReal() {
    return sqlite3_column_double(statement_.get(), column_++);
}

std::int64_t Statement::readInteger() {
    return sqlite3_column_int64(statement_.get(), column_++);
}

void Statement::bindNull() {
    database_->check(sqlite3_bind_null(statement_.get(), ++parameter_));
}

// SQLite takes a null pointer for NULL, so empty text needs an address too.
void Statement::bindText(std::string_view text) {
    database_->check(sqlite3_bind_text64(statement_.get(), ++parameter_, text.empty() ? "" : text.data(), text.size(),
                                         borrows_ ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bindBlob(std::string_view bytes) {
    database_->check(sqlite3_bind_blob64(statement_.get(), ++parameter_, bytes.empty() ? "" : bytes.data(),
                                         bytes.size(), SQLITE_TRANSIENT));
}

void Statement::bindReal(double value) {
    database_->check(sqlite3_bind_double(statement_.get(), ++parameter_, value));
}

void Statement::bindInteger(std::int64_t value) {
    database_->check(sqlite3_bind_int64(statement_.get(), ++parameter_, value));
}

Transaction::Transaction(const Database& database, Kind kind)
    : database_(database), open_(sqlite3_get_autocommit(database.handle()) != 0) {
    if (open_) {
        database.script(kind == Kind::Write ? "BEGIN IMMEDIATE" : "BEGIN");
    }
}

Transaction::~Transaction() {
    if (open_) {
        sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
}

void Transaction::commit() {
    if (open_) {
        database_.script("COMMIT");
        open_ = false;
    }
}

} // namespace tw
