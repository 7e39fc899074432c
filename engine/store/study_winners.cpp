// The members of Study that decide which trial wins.
#include "engine/store/columns.h"
#include "engine/store/conditions_row.h"
#include "engine/store/study.h"
#include "engine/task/text.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

struct StoredVerdict {
    TaskVerdict verdict;
    std::int64_t lastTrial = 0;
};

std::optional<StoredVerdict> latestVerdict(const Database& database, const std::string& task, std::int64_t conditions) {
    Statement row = database.query(
        "SELECT v.run_id, trial_id, baseline_trial_id, v.seconds, baseline_seconds, speedup, error, last_trial_id, "
        "v.samples FROM verdicts v CROSS JOIN trials t ON t.id = trial_id "
        "WHERE task_id = ? AND conditions_id = ? AND status = 'ok' ORDER BY v.id DESC LIMIT 1",
        task, conditions);
    if (!row.next()) {
        return std::nullopt;
    }
    StoredVerdict stored{{task}};
    TaskVerdict& verdict = stored.verdict;
    row.readInto(verdict.run, verdict.trial, verdict.baselineTrial, verdict.seconds, verdict.baselineSeconds,
                 verdict.speedup, verdict.error, stored.lastTrial);
    readColumn(row.read<std::string>(), verdict.samples);
    return stored;
}

std::optional<std::int64_t> fastestAfter(const Database& database, const std::string& task, std::int64_t conditions,
                                         std::int64_t after) {
    return database.value<std::int64_t>("SELECT id FROM trials WHERE task_id = ? AND conditions_id = ? AND "
                                        "seconds / drift > 0 AND status = 'ok' AND id > ? "
                                        "ORDER BY seconds / drift, id LIMIT 1",
                                        task, conditions, after);
}

} // namespace

std::vector<Best> Study::bests() const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    std::vector<Best> bests;
    for (const Task& task : tasks()) {
        Statement rows = database_->query(
            concat("SELECT ", conditionColumns,
                   " FROM conditions c ORDER BY device, threads, (SELECT max(r.started_at) FROM runs r JOIN "
                   "workload_tasks w "
                   "USING (workload_id) WHERE r.conditions_id = c.id AND w.task_id = ?) DESC, c.id DESC"),
            task.id);
        std::set<std::pair<std::string, int>> found;
        while (rows.next()) {
            const RunConditions conditions = readConditions(rows);
            const std::pair place(conditions.device, conditions.threads);
            if (auto winner = found.contains(place) ? std::nullopt : best(task, conditions)) {
                found.insert(place);
                bests.push_back(std::move(*winner));
            }
        }
    }
    return bests;
}

std::optional<Best> Study::best(const Task& task, const RunConditions& conditions) const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    const std::int64_t conditionsId = idOf(*database_, conditions);
    const auto recordOf = [&](std::int64_t id) { return record(id).value(); };
    const auto stored = latestVerdict(*database_, task.id, conditionsId);
    const auto newerId = fastestAfter(*database_, task.id, conditionsId, stored ? stored->lastTrial : 0);
    const auto newer = newerId ? std::optional(recordOf(*newerId)) : std::nullopt;

    if (stored) {
        // A trial that was timed once displaces a verified winner only by more than luck would explain.
        constexpr double clearlyFaster = 0.95;
        const TaskVerdict& verdict = stored->verdict;
        TrialRecord winner = recordOf(verdict.trial);
        const double toBeat = clearlyFaster * std::min(verdict.seconds, winner.steadySeconds().value_or(0));
        if (!newer || *newer->steadySeconds() >= toBeat) {
            winner.trial.seconds = verdict.seconds;
            if (const auto samples = verdict.samples.find(verdict.trial); samples != verdict.samples.end()) {
                winner.trial.samples = samples->second;
            }
            const auto speedup = verdict.baselineTrial ? std::optional(verdict.speedup) : std::nullopt;
            return Best{task, conditions, winner.trial, verdict.baselineSeconds, speedup, verdict};
        }
    }
    if (!newer) {
        return std::nullopt;
    }
    Best best{task, conditions, newer->trial};
    Statement row = database_->query("SELECT seconds, seconds / drift FROM trials INDEXED BY baselines WHERE "
                                     "task_id = ? AND conditions_id = ? AND baseline AND status = 'ok' "
                                     "ORDER BY finished_at DESC, id DESC LIMIT 1",
                                     task.id, conditionsId);
    if (row.next()) {
        // Without a retiming, claim only what both the measured and the corrected times show.
        const double measured = row.read<double>() / *newer->trial.seconds;
        const double corrected = row.read<double>() / *newer->steadySeconds();
        best.speedup = std::max(1.0, std::min(measured, corrected));
        best.baselineSeconds = *best.speedup * *newer->trial.seconds;
    }
    return best;
}

bool Study::isVerified(const std::string& task, const RunConditions& conditions) const {
    const std::int64_t conditionsId = idOf(*database_, conditions);
    const auto stored = latestVerdict(*database_, task, conditionsId);
    return stored && !fastestAfter(*database_, task, conditionsId, stored->lastTrial);
}

} // namespace tw
