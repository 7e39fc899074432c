#include "engine/study/study_file.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/database.h"
#include "engine/study/schema.h"
#include "engine/study/study.h"

#include <QtEndian>

#include <fstream>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;

fs::path sibling(fs::path file, const std::string& suffix) {
    return file += suffix;
}

/// The fields of SQLite's file header that identify a study.
class Header {
public:
    explicit Header(const fs::path& file) : bytes_(Database(file, Access::Frozen).firstBytes(100)) {}

    bool isSqlite() const { return bytes_.starts_with("SQLite format 3"); }
    bool isStudy() const { return isSqlite() && wordAt(68) == studyApplicationId; }
    std::int64_t version() const { return wordAt(60); }
    std::uintmax_t fileBytes() const {
        const int pageBytes = qFromBigEndian<quint16>(&bytes_[16]);
        return (pageBytes == 1 ? 65536 : pageBytes) * wordAt(28);
    }

private:
    std::int64_t wordAt(std::size_t offset) const { return qFromBigEndian<quint32>(&bytes_[offset]); }

    std::string bytes_;
};

/// Whether a tuner has written, or was killed before it had merged, changes beside the file.
bool hasPendingChanges(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(sibling(file, "-wal"), error);
    return !error && size > 0;
}

/// A rollback journal may name a "super-journal" anywhere, which SQLite would delete. A study never has one.
void refuseForeignJournal(const fs::path& file) {
    constexpr std::string_view mark = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
    const fs::path journal = sibling(file, "-journal");
    std::error_code error;
    if (!fs::is_regular_file(journal, error)) {
        return;
    }
    std::string end(mark.size(), '\0');
    std::ifstream(journal, std::ios::binary).seekg(-std::ssize(mark), std::ios::end).read(end.data(), std::ssize(end));
    if (end == mark) {
        throw InputError("damaged_study",
                         concat("'", journal, "' is another program's journal, and no part of the study; remove it."));
    }
}

void requireVersion(const fs::path& file, std::int64_t version) {
    if (version > studySchemaVersion) {
        throw InputError("newer_study",
                         concat("The study '", file, "' was written by a newer Tunewright (schema ", version,
                                ", where this one reads ", studySchemaVersion, "); update Tunewright to open it."));
    }
    if (version < 1) {
        refuseDamaged(file, "it has no schema version");
    }
}

std::unique_ptr<Database> openChecked(const fs::path& file, Access access) {
    auto database = std::make_unique<Database>(file, access);
    requireVersion(file, schemaVersionOf(*database));
    database->execute("SELECT 1 FROM tasks, trials LIMIT 0");
    return database;
}

std::unique_ptr<Database> openToView(const fs::path& file, Access access) {
    auto database = openChecked(file, access);
    if (const int version = schemaVersionOf(*database); version == 2) {
        attachEmptyTablesOfSchema3(*database);
    } else if (version < studySchemaVersion) {
        database->goOnWithCopy();
        upgradeSchema(*database);
    }
    database->script("PRAGMA query_only = ON");
    return database;
}

/// Never replaces a file, and appears whole or not at all.
void backUp(const fs::path& file, std::int64_t version) {
    std::error_code error;
    fs::path backup = sibling(file, concat(".schema", version, ".bak"));
    for (int number = 2; fs::exists(fs::symlink_status(backup, error)); ++number) {
        backup = sibling(file, concat(".schema", version, "-", number, ".bak"));
    }
    const fs::path draft = sibling(file, "-draft");
    fs::remove(draft, error);
    try {
        Database(file, Access::ReadOnly).execute("VACUUM INTO ?", pathText(draft));
        fs::permissions(draft, fs::status(file, error).permissions(), error);
        fs::rename(draft, backup);
    } catch (const std::runtime_error& failure) {
        fs::remove(draft, error);
        throw WorkError("upgrade_failed", concat("The study '", file, "' needs an upgrade, but its backup '", backup,
                                                 "' could not be written, so it was left as it was. ", failure.what()));
    }
}

void upgrade(const fs::path& file, const Database& database) {
    // With the write lock nothing is added between the copy and the upgrade, and only one process does them.
    Transaction transaction(database, Transaction::Kind::Write);
    if (schemaVersionOf(database) < studySchemaVersion) {
        backUp(file, schemaVersionOf(database));
        upgradeSchema(database);
    }
    transaction.commit();
}

} // namespace

fs::path resolvedPath(const fs::path& file) {
    if (file.empty()) {
        throw InputError("no_study", "The study's path is empty; name a file.");
    }
    std::error_code error;
    const fs::path absolute = fs::absolute(file, error);
    const fs::path resolved = fs::weakly_canonical(absolute, error);
    return error ? absolute : resolved;
}

bool Study::isStudy(const fs::path& file) {
    std::error_code error;
    try {
        return fs::is_regular_file(file, error) && Header(resolvedPath(file)).isStudy();
    } catch (const Error&) {
        return false;
    }
}

void requireStudy(const fs::path& file) {
    std::error_code error;
    if (!fs::exists(file, error)) {
        throw InputError("no_study", concat("There is no study at '", file, "'; check the path, or tune first."));
    }
    if (!fs::is_regular_file(file, error)) {
        throw InputError(
            "not_a_study",
            concat("'", file, "' is ", fs::is_directory(file, error) ? "a folder" : "no file", "; name a study file."));
    }
    refuseForeignJournal(file);
    const Header header(file);
    if (!header.isStudy()) {
        throw InputError("not_a_study",
                         concat("'", file, "' is ", header.isSqlite() ? "another program's database, not" : "not",
                                " a Tunewright study; name another file."));
    }
    requireVersion(file, header.version());
    if (hasPendingChanges(file)) {
        openChecked(file, Access::ReadOnly);
    } else if (fs::file_size(file, error) < header.fileBytes()) {
        refuseDamaged(file, "it is truncated");
    }
}

std::unique_ptr<Database> openForReading(const fs::path& file) {
    requireStudy(file);
    // The last writable connection to close merges the log and removes SQLite's two side files. With a log that
    // would change the study; without one it only clears up after us, which a read-only connection cannot do.
    const bool pending = hasPendingChanges(file);
    if (!pending && Database(file, Access::ReadWrite).isReadOnly()) {
        return openToView(file, Access::Frozen); // Its side files would be read-only too, and stay for ever.
    }
    try {
        return openToView(file, pending ? Access::ReadOnly : Access::ReadWrite);
    } catch (const InputError& error) {
        if (pending || error.code() != "study_inaccessible") {
            throw;
        }
        return openToView(file, Access::Frozen); // A read-only folder has no room for the side files.
    }
}

std::unique_ptr<Database> openForWriting(const fs::path& file, OlderStudy older) {
    requireStudy(file);
    if (Database(file, Access::ReadWrite).isReadOnly()) {
        throw InputError("study_inaccessible",
                         concat("The study '", file, "' is read-only; allow writing to it, or name another."));
    }
    auto database = openChecked(file, Access::ReadWrite);
    // NORMAL survives any kill; a power cut may cost the last commits but never the file.
    database->script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
                     "PRAGMA journal_size_limit = 8388608;"
                     // On macOS, a plain fsync does not reach the disk, and a power cut could then damage the study.
                     "PRAGMA checkpoint_fullfsync = ON");
    database->keepFileCurrent();
    if (older == OlderStudy::Upgrade && schemaVersionOf(*database) < studySchemaVersion) {
        upgrade(file, *database);
    }
    return database;
}

void createStudy(const fs::path& file) {
    // Made aside and moved into place, so that a reader finds a whole study or none.
    const fs::path draft = sibling(file, "-draft");
    std::error_code error;
    fs::remove(draft, error);
    try {
        const Database database(draft, Access::Create);
        database.script("PRAGMA journal_mode = OFF");
        upgradeSchema(database);
        database.script("PRAGMA journal_mode = WAL");
    } catch (const Error&) {
        fs::remove(draft, error);
        throw;
    }
    // The log of a deleted study must not be taken for this one's.
    fs::remove(sibling(file, "-wal"), error);
    fs::remove(sibling(file, "-shm"), error);
    fs::rename(draft, file, error);
    if (error) {
        const std::string reason = error.message();
        fs::remove(draft, error);
        throw InputError("study_inaccessible",
                         concat("The study '", file, "' cannot be created (", reason, "); name another path."));
    }
}

} // namespace tw
