#include "engine/study/trial_rows.h"

#include "engine/study/columns.h"
#include "engine/study/database.h"

namespace tw {

void scanTrials(const Study& study, std::int64_t afterId, const std::function<bool(const ScannedTrial&)>& visit) {
    Statement rows = study.database().query("SELECT id, run_id, task_id, baseline, seconds, finished_at, "
                                            "config, message, status FROM trials WHERE id > ? ORDER BY id",
                                            afterId);
    ScannedTrial row;
    while (rows.next()) {
        rows.readInto(row.id, row.run, row.task, row.baseline, row.seconds, row.finishedAt, row.config, row.message);
        row.status = statusNamed(rows.read<std::string_view>()).value_or(Status::Failed);
        if (!visit(row)) {
            return;
        }
    }
}

void splitConfig(std::string_view config, std::vector<std::string_view>& members) {
    members.clear();
    bool inString = false;
    std::size_t start = 1;
    for (std::size_t at = 1; at < config.size(); ++at) {
        const char letter = config[at];
        if (letter == '"') {
            inString = !inString;
        } else if (inString) {
            at += letter == '\\' ? 1 : 0;
        } else if (letter == ',' || letter == '}') {
            if (at > start) {
                members.push_back(config.substr(start, at - start));
            }
            start = at + 1;
        }
    }
}

Config configOf(std::string_view stored) {
    Config config;
    readColumn(std::string(stored), config);
    return config;
}

std::int64_t lastTrialId(const Study& study) {
    return study.database().value<std::int64_t>("SELECT max(id) FROM trials").value_or(0);
}

std::set<std::string> tasksWithNews(const Study& study, LastSeen& seen) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    std::set<std::string> tasks;
    Statement rows = study.database().query(
        "SELECT id FROM tasks WHERE ?1 = 0 UNION SELECT task_id FROM trials NOT INDEXED WHERE ?1 > 0 AND id > ?1 "
        "UNION SELECT task_id FROM pairings NOT INDEXED WHERE id > ?2 "
        "UNION SELECT task_id FROM verdicts v CROSS JOIN trials t ON t.id = trial_id WHERE v.id > ?3",
        seen.trial, seen.pairing, seen.verdict);
    while (rows.next()) {
        tasks.insert(rows.read<std::string>());
    }
    rows = study.database().query(
        "SELECT (SELECT max(id) FROM trials), (SELECT max(id) FROM pairings), (SELECT max(id) FROM verdicts)");
    rows.next();
    rows.readInto(seen.trial, seen.pairing, seen.verdict);
    return tasks;
}

std::int64_t failureCount(const Study& study, std::int64_t lastTrial) {
    return study.database()
        .value<std::int64_t>("SELECT count(*) FROM trials WHERE id <= ? AND status != 'ok'", lastTrial)
        .value_or(0);
}

} // namespace tw
