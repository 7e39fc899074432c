#pragma once

#include <cstdint>

namespace tw {

class Database;

/// "TWst" in the file's header.
inline constexpr std::int64_t studyApplicationId = 0x54577374;
inline constexpr std::int64_t studySchemaVersion = 3;

/// Zero for an empty database.
int schemaVersionOf(const Database& database);

/// Takes an empty database or an earlier schema to the current one, in one transaction.
void upgradeSchema(const Database& database);

/// Lets a study of schema 2 be read in place, whatever its size. SQLite looks in the file first, so the real tables
/// take over if a tuner upgrades the study meanwhile.
void attachEmptyTablesOfSchema3(const Database& database);

} // namespace tw
