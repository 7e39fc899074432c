#pragma once

#include <cstdint>

namespace tw {

class Database;

/// "TWst" in the file's header.
inline constexpr std::int64_t studyApplicationId = 0x54577374;
inline constexpr std::int64_t studySchemaVersion = 3;

/// CREATE TABLE and CREATE INDEX statements.
extern const char* const tablesOfSchema2;
extern const char* const tablesOfSchema3;

/// Turns an empty database into a study, in one transaction.
void createSchema(const Database& database);

/// Takes a study from an earlier schema to the current one, in one transaction.
void upgradeSchema(const Database& database);

/// Gives a connection to an older study the newer tables, empty and in memory. SQLite looks in the file first, so
/// the real ones take over if a tuner upgrades the study meanwhile.
void standInForNewerTables(const Database& database);

} // namespace tw
