#include "engine/study/trial_scan.h"

#include "engine/base/text.h"
#include "engine/study/database.h"

namespace tw {

void scanTrials(const Study& study, std::int64_t afterId, const std::function<bool(const TrialColumns&)>& visit,
                TrialColumns::Part part) {
    using enum TrialColumns::Part;
    const bool hasFacts = part == Facts || part == Whole;
    // A join keeps its place among the facts, where a subquery would search them for each trial.
    Statement rows = study.database().query(
        concat("SELECT status, id, run_id, task_id, baseline, seconds, finished_at, config, message",
               part >= Identity ? ", samples" : "",
               part == Whole ? ", phase, log, drift, timeout_seconds, retry_of, command" : "",
               hasFacts ? ", facts FROM trials LEFT JOIN trial_facts ON trial_id = id" : " FROM trials",
               " WHERE id > ? ORDER BY id"),
        afterId);
    for (TrialColumns row; rows.next();) {
        row.status = statusNamed(rows.read<std::string_view>()).value_or(Status::Failed);
        rows.readInto(row.id, row.run, row.task, row.baseline, row.seconds, row.finishedAt, row.config, row.message);
        if (part >= Identity) {
            rows.readInto(row.samples);
        }
        if (part == Whole) {
            rows.readInto(row.phase, row.log, row.drift, row.timeoutSeconds, row.retryOf, row.command);
        }
        if (hasFacts) {
            rows.readInto(row.facts);
        }
        if (!visit(row)) {
            return;
        }
    }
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

} // namespace tw
