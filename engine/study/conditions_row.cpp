#include "engine/study/conditions_row.h"

#include "engine/study/columns.h"

namespace tw {

RunConditions readConditions(Statement& row) {
    RunConditions conditions;
    std::string target;
    row.readInto(conditions.device, conditions.cpu, target, conditions.threads, conditions.generator, conditions.timing,
                 conditions.restrictions);
    conditions.target = conditions.imported() ? Target() : parseTarget(target);
    return conditions;
}

std::int64_t idOf(const Database& database, const RunConditions& conditions) {
    return database
        .value<std::int64_t>("SELECT id FROM conditions WHERE (device, cpu, target, threads, generator, timing, "
                             "restrictions) = (?, ?, ?, ?, ?, ?, ?)",
                             conditions.device, conditions.cpu, targetColumnOf(conditions), conditions.threads,
                             conditions.generator, conditions.timing, conditions.restrictions)
        .value_or(0);
}

} // namespace tw
