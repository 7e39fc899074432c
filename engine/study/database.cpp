#include "engine/study/database.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QByteArray>

namespace tw {
namespace {

constexpr int lockWaitMilliseconds = 10'000;

std::string uriOf(const std::filesystem::path& file) {
    const QByteArray path = QByteArray::fromStdString(portableText(file)).toPercentEncoding("/:");
    return (path.startsWith('/') ? "file://" : "file:///") + path.toStdString();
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

Database::Database(const std::filesystem::path& file, Access access) : file_(file) {
    if (access == Access::Frozen || access == Access::ReadOnly) {
        // The URI makes the file read-only. The flag would do so to attached tables as well.
        connect(uriOf(file) + (access == Access::Frozen ? "?mode=ro&immutable=1" : "?mode=ro"), SQLITE_OPEN_URI);
    } else {
        connect(pathText(file), access == Access::Create ? SQLITE_OPEN_CREATE : 0);
    }
}

void Database::goOnWithCopy() {
    const auto original = std::move(connection_);
    connect("", SQLITE_OPEN_CREATE);
    sqlite3_backup* backup = sqlite3_backup_init(handle(), "main", original.get(), "main");
    const int result = backup == nullptr ? sqlite3_errcode(handle()) : sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    check(result);
}

void Database::connect(const std::string& name, int flags) {
    sqlite3* connection = nullptr;
    const int result =
        sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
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
    const int result = sqlite3_step(handle());
    check(result);
    return result == SQLITE_ROW;
}

void Statement::check(int result) const {
    database_->check(result);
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
