#pragma once

#include <cstdint>

namespace tw {

class Database;

/// "TWst" in the file's header.
inline constexpr std::int64_t studyApplicationId = 0x54577374;
inline constexpr std::int64_t studySchemaVersion = 1;

/// Turns an empty database into a study, in one transaction.
void createSchema(const Database& database);

} // namespace tw
