#pragma once

#include "engine/study/database.h"
#include "engine/study/records.h"

namespace tw {

/// Of the table `conditions c`, in the order that readConditions takes them.
inline constexpr std::string_view conditionColumns = "c.device, c.cpu, c.target, c.threads, c.generator, c.timing, "
                                                     "c.restrictions";

RunConditions readConditions(Statement& row);

/// Zero, which no row has, if no run had them.
std::int64_t idOf(const Database& database, const RunConditions& conditions);

} // namespace tw
