// SQLite keeps the comments, so `.schema` shows them to whoever queries a study by hand.
// A released schema is never edited: a change raises the version and is one more step of upgradeSchema().
#include "engine/study/schema.h"

#include "engine/base/text.h"
#include "engine/study/database.h"

#include <array>
#include <regex>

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

constexpr const char* tablesOfSchema2 = R"sql(
CREATE TABLE trial_facts (          -- what else is known of a trial, such as a failure's signal
    trial_id INTEGER PRIMARY KEY REFERENCES trials,
    facts    TEXT NOT NULL          -- JSON: pairs of a name and a text, or the id of a long one
);
CREATE TABLE long_facts (           -- such as a kernel's source, once for all its trials
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX long_facts_by_hash ON long_facts (hash);
CREATE TABLE imported_lines (       -- AutoTVM's own line, for the trials that led
    trial_id INTEGER PRIMARY KEY REFERENCES trials,
    line     TEXT NOT NULL
);
CREATE TABLE imported_tasks (       -- another tuner's task, and ours that computes the same
    task_id     TEXT PRIMARY KEY NOT NULL REFERENCES tasks,
    counterpart TEXT NOT NULL       -- an operator's spec
);
CREATE TABLE controls (             -- how a run is steered, from its own process or another
    id         INTEGER PRIMARY KEY,
    run_id     INTEGER NOT NULL REFERENCES runs,  -- the run that it was sent to
    action     TEXT NOT NULL,       -- such as 'pause', 'skip' or 'pin'
    task_id    TEXT NOT NULL,       -- empty where the action has none
    value      TEXT NOT NULL,       -- such as 'unroll=4'
    created_at REAL NOT NULL,       -- Unix time
    refusal    TEXT                 -- NULL until the run has read it; then empty, or why it was refused
);
CREATE TABLE run_states (           -- what a run last said of itself
    run_id     INTEGER PRIMARY KEY REFERENCES runs,
    updated_at REAL NOT NULL,       -- Unix time
    state      TEXT NOT NULL        -- JSON: progress, tasks and workers
);
CREATE TABLE worker_spans (         -- the latest few thousand jobs of builders and devices
    id         INTEGER PRIMARY KEY,
    run_id     INTEGER NOT NULL REFERENCES runs,
    worker     TEXT NOT NULL,
    work       TEXT NOT NULL,       -- such as 'build' or 'time'
    task_id    TEXT NOT NULL,
    failed     INTEGER NOT NULL,
    started_at REAL NOT NULL,       -- Unix time
    ended_at   REAL NOT NULL
);
CREATE TABLE estimates (            -- the workload's estimated time, whenever it moved
    id               INTEGER PRIMARY KEY,
    run_id           INTEGER NOT NULL REFERENCES runs,
    trial_id         INTEGER NOT NULL,  -- the latest trial at that moment
    made_at          REAL NOT NULL,     -- Unix time
    seconds          REAL NOT NULL,
    baseline_seconds REAL
);
)sql";

constexpr const char* tablesOfSchema3 = R"sql(
CREATE TABLE pairings (             -- trials timed in turn during the search; with the verdicts, they decide who leads
    id            INTEGER PRIMARY KEY,
    run_id        INTEGER NOT NULL REFERENCES runs,
    task_id       TEXT NOT NULL REFERENCES tasks,
    conditions_id INTEGER NOT NULL REFERENCES conditions,
    last_trial_id INTEGER NOT NULL REFERENCES trials,   -- the task's latest at that moment
    samples       TEXT NOT NULL     -- JSON: each round's seconds, by trial
);
CREATE INDEX pairings_by_task ON pairings (task_id, conditions_id);
CREATE TABLE kernel_checksums (     -- code without one is never exported
    trial_id INTEGER PRIMARY KEY REFERENCES kernels ON DELETE CASCADE,
    checksum TEXT NOT NULL          -- 64-bit FNV-1a of the symbol, a line feed and the code
);
CREATE TABLE run_warnings (         -- reasons to doubt a run's times, such as noise
    run_id  INTEGER NOT NULL REFERENCES runs,
    message TEXT NOT NULL,
    UNIQUE (run_id, message)
);
CREATE TABLE run_notes (            -- what the user wrote about a run
    run_id    INTEGER NOT NULL REFERENCES runs,
    field     TEXT NOT NULL,        -- 'name' or 'note'
    text      TEXT NOT NULL,        -- empty once it has been deleted
    edited_at REAL NOT NULL,        -- Unix time; a merge keeps the later text
    UNIQUE (run_id, field)
);
CREATE TABLE precision_searches (   -- a model on a set of samples; a workload's options name its search and its mix
    key         TEXT PRIMARY KEY NOT NULL,  -- a hash of the model, its sizes, the samples and the conditions
    cpu         TEXT NOT NULL,
    target      TEXT NOT NULL,
    threads     INTEGER NOT NULL,
    calibrating INTEGER NOT NULL,   -- samples that set the ranges
    measuring   INTEGER NOT NULL    -- other samples, on which errors are measured
);
CREATE TABLE precision_layers (
    search TEXT NOT NULL REFERENCES precision_searches,
    layer  INTEGER NOT NULL,        -- from 0, in the order in which they run
    name   TEXT NOT NULL,
    ranges BLOB NOT NULL,           -- float32: the least value of each channel of its input, then the greatest
    UNIQUE (search, layer)
);
CREATE TABLE precision_variants (   -- a layer in one precision
    search      TEXT NOT NULL REFERENCES precision_searches,
    layer       INTEGER NOT NULL,
    precision   TEXT NOT NULL,      -- 'f32', 'f16', 'w8', 'w4' or 'i8'
    seconds     REAL NOT NULL,      -- in its place in the model, with the baseline kernel
    sensitivity REAL,               -- the model's error with nothing else lowered; NULL if not measured
    UNIQUE (search, layer, precision)
);
CREATE TABLE mixes (                -- numbered from 1 within their search, in this order
    id           INTEGER PRIMARY KEY,
    search       TEXT NOT NULL REFERENCES precision_searches,
    precisions   TEXT NOT NULL,     -- JSON: one for each layer
    error        REAL NOT NULL,
    seconds      REAL NOT NULL,     -- of one pass, with the baseline kernels
    weight_bytes INTEGER NOT NULL,
    reach        REAL NOT NULL,     -- the error that further inputs may show
    UNIQUE (search, precisions)
);
CREATE TABLE evaluations (          -- measurements of a whole model, by a run or by evaluate
    id      INTEGER PRIMARY KEY,
    run_id  INTEGER REFERENCES runs,    -- whose model and conditions it has; NULL for those of none
    made_at REAL NOT NULL UNIQUE,       -- Unix time
    result  TEXT NOT NULL               -- JSON, as evaluate prints it
);
)sql";

constexpr const char* indexOfSchema3 =
    "DROP INDEX trials_by_task; CREATE INDEX trials_by_task ON trials (task_id, conditions_id, seconds)";

} // namespace

void upgradeSchema(const Database& database) {
    const std::array<std::string, studySchemaVersion> steps = {
        concat(tablesOfSchema1, "PRAGMA application_id = ", studyApplicationId), tablesOfSchema2,
        concat(tablesOfSchema3, indexOfSchema3)};
    Transaction transaction(database, Transaction::Kind::Write);
    for (int version = schemaVersionOf(database); version < studySchemaVersion; ++version) {
        database.script(concat(steps.at(version), "; PRAGMA user_version = ", version + 1).c_str());
    }
    transaction.commit();
}

int schemaVersionOf(const Database& database) {
    return database.value<int>("PRAGMA user_version").value_or(0);
}

void attachEmptyTablesOfSchema3(const Database& database) {
    database.script("ATTACH ':memory:' AS empty");
    database.script(std::regex_replace(tablesOfSchema3, std::regex(R"(CREATE \w+ )"), "$&empty.").c_str());
}

} // namespace tw
