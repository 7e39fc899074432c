// The tables of schema 1. SQLite keeps the comments, so `.schema` shows them to whoever queries a study by hand.
// A released schema is never edited: a change raises the version and comes with a migration.
#include "engine/study/schema.h"

#include "engine/base/text.h"
#include "engine/study/database.h"

namespace tw {
namespace {

constexpr const char* tablesOfSchema1 = R"sql(
CREATE TABLE workloads (
    id            INTEGER PRIMARY KEY,
    kind          TEXT NOT NULL,    -- 'operator' or 'model'
    source        TEXT NOT NULL,    -- a spec, or a file's absolute path
    relative_path TEXT,             -- the file's path from the study's folder
    sha256        TEXT NOT NULL,    -- of the file
    options       TEXT NOT NULL,    -- JSON: the dimensions and shapes that were given
    skipped       TEXT NOT NULL,    -- JSON: the nodes that are no task, with reasons
    notices       TEXT NOT NULL     -- JSON: what was assumed
);
CREATE TABLE tasks (
    id    TEXT PRIMARY KEY NOT NULL,
    spec  TEXT NOT NULL,
    count INTEGER NOT NULL,         -- uses in the latest workload that has it
    flop  INTEGER                   -- for one call
);
CREATE TABLE workload_tasks (
    workload_id INTEGER NOT NULL REFERENCES workloads,
    task_id     TEXT NOT NULL REFERENCES tasks,
    count       INTEGER NOT NULL,
    UNIQUE (workload_id, task_id)
);
CREATE TABLE conditions (           -- times are comparable only within one row of this table
    id           INTEGER PRIMARY KEY,
    device       TEXT NOT NULL,
    cpu          TEXT NOT NULL,
    target       TEXT NOT NULL,
    threads      INTEGER NOT NULL,
    generator    TEXT NOT NULL,     -- the version of what turned configs into code
    timing       TEXT NOT NULL,     -- 'warm', 'model' or 'flush'
    restrictions TEXT NOT NULL,     -- such as 'no-winograd'
    UNIQUE (device, cpu, target, threads, generator, timing, restrictions)
);
CREATE TABLE runs (
    id                     INTEGER PRIMARY KEY,
    first_run_id           INTEGER REFERENCES runs,   -- whose budget a resumed run carries on
    workload_id            INTEGER NOT NULL REFERENCES workloads,
    conditions_id          INTEGER REFERENCES conditions,
    budget_trials          INTEGER,
    budget_trials_per_task INTEGER,
    budget_seconds         REAL,
    early_stopping         INTEGER,
    settings               TEXT NOT NULL,   -- JSON: the tuning options
    machine                TEXT NOT NULL,   -- JSON: facts that do not bar comparison
    state                  TEXT NOT NULL,   -- 'running' (or killed), 'finished', 'stopped' or 'failed'
    started_at             REAL NOT NULL,   -- Unix time
    elapsed_seconds        REAL NOT NULL,
    profile                TEXT NOT NULL    -- JSON: seconds for each stage
);
CREATE TABLE trials (
    id              INTEGER PRIMARY KEY,
    run_id          INTEGER NOT NULL REFERENCES runs,
    task_id         TEXT NOT NULL REFERENCES tasks,
    conditions_id   INTEGER NOT NULL REFERENCES conditions,
    baseline        INTEGER NOT NULL,
    config          TEXT NOT NULL,  -- JSON: a value for each knob
    status          TEXT NOT NULL,
    phase           TEXT NOT NULL,  -- how far it came
    message         TEXT NOT NULL,
    seconds         REAL,           -- the median for one call; NULL for a failure
    drift           REAL NOT NULL,  -- how slow the machine was: rank by seconds / drift
    timeout_seconds REAL,           -- the limit that it ran into
    retry_of        INTEGER REFERENCES trials,
    module          TEXT,           -- from the study's folder
    finished_at     REAL NOT NULL,  -- Unix time
    samples         TEXT NOT NULL,  -- JSON: seconds for one call, from each repeat
    command         TEXT,           -- NULL where `tunewright-cli rerun` repeats it
    log             TEXT NOT NULL
);
CREATE INDEX trials_by_task ON trials (task_id, conditions_id, seconds / drift);
CREATE INDEX baselines ON trials (task_id, conditions_id) WHERE baseline;
CREATE INDEX trials_with_modules ON trials (module) WHERE module IS NOT NULL;
CREATE INDEX retries ON trials (retry_of) WHERE retry_of IS NOT NULL;
CREATE TABLE verdicts (             -- finalists timed in turn with the baseline; a task's latest counts
    id                INTEGER PRIMARY KEY,
    run_id            INTEGER NOT NULL REFERENCES runs,
    trial_id          INTEGER NOT NULL REFERENCES trials,   -- the winner
    baseline_trial_id INTEGER REFERENCES trials,
    last_trial_id     INTEGER NOT NULL REFERENCES trials,   -- later trials were not considered
    seconds           REAL NOT NULL,
    baseline_seconds  REAL,
    speedup           REAL NOT NULL,
    error             REAL NOT NULL,    -- half the speedup's 95% confidence interval
    samples           TEXT NOT NULL     -- JSON: each round's seconds, by trial
);
CREATE TABLE kernels (              -- the object code of winners and baselines
    trial_id INTEGER PRIMARY KEY REFERENCES trials,
    symbol   TEXT NOT NULL,
    code     BLOB NOT NULL
);
CREATE TABLE exports (
    id         INTEGER PRIMARY KEY,
    format     TEXT NOT NULL,
    path       TEXT NOT NULL,
    sha256     TEXT NOT NULL,
    trials     TEXT NOT NULL,       -- JSON: the ids of the trials in it
    created_at REAL NOT NULL        -- Unix time
);
)sql";

} // namespace

void createSchema(const Database& database) {
    Transaction transaction(database, Transaction::Kind::Write);
    database.script(tablesOfSchema1);
    database.script(concat("PRAGMA application_id = ", studyApplicationId).c_str());
    upgradeSchema(database);
    transaction.commit();
}

void upgradeSchema(const Database& database) {
    Transaction transaction(database, Transaction::Kind::Write);
    if (database.value<int>("PRAGMA user_version") < 2) {
        database.script(tablesOfSchema2);
    }
    database.script(tablesOfSchema3);
    database.script(
        "DROP INDEX trials_by_task; CREATE INDEX trials_by_task ON trials (task_id, conditions_id, seconds)");
    database.script(concat("PRAGMA user_version = ", studySchemaVersion).c_str());
    transaction.commit();
}

void standInForNewerTables(const Database& database) {
    std::string sql = concat(tablesOfSchema2, tablesOfSchema3);
    for (const std::string_view start : {"CREATE TABLE ", "CREATE INDEX ", "CREATE UNIQUE INDEX "}) {
        for (std::size_t at = sql.find(start); at != std::string::npos; at = sql.find(start, at + 1)) {
            sql.insert(at + start.size(), "stand_in.");
        }
    }
    database.script("ATTACH ':memory:' AS stand_in");
    database.script(sql.c_str());
}

} // namespace tw
