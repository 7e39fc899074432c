// What later schemas add to schema 1. They change no table, so an old study can be read as it is, with these left
// empty.
#include "engine/study/schema.h"

namespace tw {

const char* const tablesOfSchema2 = R"sql(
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

const char* const tablesOfSchema3 = R"sql(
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
)sql";

} // namespace tw
