#include "engine/study/live_tables.h"

#include "engine/base/error.h"
#include "engine/study/columns.h"
#include "engine/study/database.h"
#include "engine/study/latest_run.h"
#include "engine/study/study_file.h"

#include <cmath>

namespace tw {
namespace {

std::map<std::int64_t, ControlRow> unansweredControls(const Database& database, std::int64_t run) {
    std::map<std::int64_t, ControlRow> controls;
    Statement rows =
        database.query("SELECT id, action, task_id, value FROM controls WHERE run_id = ? AND refusal IS NULL", run);
    while (rows.next()) {
        ControlRow& control = controls[rows.read<std::int64_t>()];
        rows.readInto(control.action, control.task, control.value);
    }
    return controls;
}

void addSpans(const Database& database, std::int64_t run, const std::vector<WorkerSpan>& spans) {
    constexpr int spansKept = 5000;
    std::int64_t last = 0;
    for (const WorkerSpan& span : spans) {
        last = database.insert("INSERT INTO worker_spans (run_id, worker, work, task_id, failed, started_at, ended_at) "
                               "VALUES (?, ?, ?, ?, ?, ?, ?)",
                               run, span.worker, span.work, span.task, span.failed, span.startedAt, span.endedAt);
    }
    database.execute("DELETE FROM worker_spans WHERE id <= ?", last - spansKept);
}

void addEstimate(const Database& database, std::int64_t run, const Estimate& estimate) {
    const auto before = database.value<double>(
        "SELECT seconds FROM estimates WHERE id = (SELECT max(id) FROM estimates) AND run_id = ?", run);
    if (!before || std::abs(estimate.seconds - *before) > 1e-3 * estimate.seconds) {
        database.execute("INSERT INTO estimates (run_id, trial_id, made_at, seconds, baseline_seconds) "
                         "VALUES (?, (SELECT coalesce(max(id), 0) FROM trials), ?, ?, ?)",
                         run, unixTimeNow(), estimate.seconds, estimate.baselineSeconds);
    }
}

} // namespace

PublishedRun lastPublished(const Study& study) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    PublishedRun last{latestOwnRun(study)};
    Statement row = study.database().query("SELECT updated_at, state FROM run_states WHERE run_id = ?",
                                           last.run ? last.run->id : 0);
    if (row.next()) {
        row.readInto(last.updatedAt, last.progress);
    }
    return last;
}

void publishRun(StudyWriter& study, const Run& run, const std::string& progress, const std::vector<WorkerSpan>& spans,
                const std::optional<Estimate>& estimate) {
    const Database& database = study.database();
    Transaction transaction(database, Transaction::Kind::Write);
    database.execute("INSERT OR REPLACE INTO run_states (run_id, updated_at, state) VALUES (?, ?, ?)", run.id,
                     unixTimeNow(), progress);
    study.updateRun(run);
    addSpans(database, run.id, spans);
    if (estimate) {
        addEstimate(database, run.id, *estimate);
    }
    transaction.commit();
}

std::vector<WorkerSpan> workerSpans(const Study& study, std::int64_t afterId) {
    std::vector<WorkerSpan> spans;
    Statement rows = study.database().query(
        "SELECT id, worker, work, task_id, failed, started_at, ended_at FROM worker_spans WHERE id > ? ORDER BY id",
        afterId);
    while (rows.next()) {
        WorkerSpan& span = spans.emplace_back();
        rows.readInto(span.id, span.worker, span.work, span.task, span.failed, span.startedAt, span.endedAt);
    }
    return spans;
}

void disownKilledRuns(StudyWriter& study) {
    study.database().execute("UPDATE run_states SET updated_at = 0 WHERE updated_at != 0 AND run_id IN "
                             "(SELECT id FROM runs WHERE state = 'running')");
}

void mergeLog(StudyWriter& study) {
    constexpr int waitMilliseconds = 300;
    study.database().tryScript("PRAGMA wal_checkpoint(TRUNCATE)", waitMilliseconds);
}

std::int64_t postControl(const Study& study, std::int64_t run, const ControlRow& control) {
    return openForWriting(study.path())
        ->insert("INSERT INTO controls (run_id, action, task_id, value, created_at) VALUES (?, ?, ?, ?, ?)", run,
                 control.action, control.task, control.value, unixTimeNow());
}

std::optional<std::string> answerTo(const Study& study, std::int64_t control) {
    return study.database().value<std::string>("SELECT refusal FROM controls WHERE id = ?", control);
}

bool withdrawControl(const Study& study, std::int64_t control) {
    const std::unique_ptr<Database> database = openForWriting(study.path());
    database->execute("UPDATE controls SET refusal = 'Withdrawn.' WHERE id = ? AND refusal IS NULL", control);
    return sqlite3_changes(database->handle()) > 0;
}

void answerControls(StudyWriter& study, std::int64_t run, const std::function<void(const ControlRow&)>& take) {
    const Database& database = study.database();
    if (unansweredControls(database, run).empty()) {
        return;
    }
    // They are read again under the lock, since a sender may have given up in the meantime.
    Transaction transaction(database, Transaction::Kind::Write);
    for (const auto& [id, control] : unansweredControls(database, run)) {
        std::string refusal;
        try {
            take(control);
        } catch (const InputError& error) {
            refusal = error.what();
        }
        database.execute("UPDATE controls SET refusal = ? WHERE id = ?", refusal, id);
    }
    transaction.commit();
}

} // namespace tw
