#include "engine/tuning/run_publisher.h"

#include "engine/study/columns.h"
#include "engine/study/database.h"
#include "engine/tuning/steering/progress_json.h"

#include <cmath>

namespace tw {
namespace {

constexpr int spansKept = 5000;

void addSpans(const Database& database, const Run& run, const std::vector<WorkerSpan>& spans) {
    std::int64_t last = 0;
    for (const WorkerSpan& span : spans) {
        last = database.insert("INSERT INTO worker_spans (run_id, worker, work, task_id, failed, started_at, ended_at) "
                               "VALUES (?, ?, ?, ?, ?, ?, ?)",
                               run.id, span.worker, span.work, span.task, span.failed, span.startedAt, span.endedAt);
    }
    database.execute("DELETE FROM worker_spans WHERE id <= ?", last - spansKept);
}

void addEstimate(const Database& database, const Run& run, double seconds, std::optional<double> baselineSeconds) {
    const auto before = database.value<double>(
        "SELECT seconds FROM estimates WHERE id = (SELECT max(id) FROM estimates) AND run_id = ?", run.id);
    if (!before || std::abs(seconds - *before) > 1e-3 * seconds) {
        database.execute("INSERT INTO estimates (run_id, trial_id, made_at, seconds, baseline_seconds) "
                         "VALUES (?, (SELECT coalesce(max(id), 0) FROM trials), ?, ?, ?)",
                         run.id, unixTimeNow(), seconds, baselineSeconds);
    }
}

} // namespace

void disownKilledRuns(StudyWriter& study) {
    study.database().execute("UPDATE run_states SET updated_at = 0 WHERE updated_at != 0 AND run_id IN "
                             "(SELECT id FROM runs WHERE state = 'running')");
}

void mergeLog(StudyWriter& study) {
    constexpr int waitMilliseconds = 300;
    study.database().tryScript("PRAGMA wal_checkpoint(TRUNCATE)", waitMilliseconds);
}

void publishRun(StudyWriter& study, const Run& run, const Progress& progress, const std::vector<WorkerSpan>& spans) {
    const Database& database = study.database();
    Transaction transaction(database, Transaction::Kind::Write);
    database.execute("INSERT OR REPLACE INTO run_states (run_id, updated_at, state) VALUES (?, ?, ?)", run.id,
                     unixTimeNow(), jsonOf(progress));
    addSpans(database, run, spans);
    if (progress.estimatedSeconds) {
        addEstimate(database, run, *progress.estimatedSeconds, progress.estimatedBaselineSeconds);
    }
    transaction.commit();
}

} // namespace tw
