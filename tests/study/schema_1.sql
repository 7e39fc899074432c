-- A study as schema version 1 wrote it. Every later version must open it, so it is never edited.
PRAGMA application_id = 1415017332;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
CREATE TABLE workloads (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, source TEXT NOT NULL, relative_path TEXT, sha256
    TEXT NOT NULL, options TEXT NOT NULL, skipped TEXT NOT NULL, notices TEXT NOT NULL);
CREATE TABLE tasks (id TEXT PRIMARY KEY NOT NULL, spec TEXT NOT NULL, count INTEGER NOT NULL, flop INTEGER);
CREATE TABLE workload_tasks (workload_id INTEGER NOT NULL REFERENCES workloads, task_id TEXT NOT NULL REFERENCES
    tasks, count INTEGER NOT NULL, UNIQUE (workload_id, task_id));
CREATE TABLE conditions (id INTEGER PRIMARY KEY, device TEXT NOT NULL, cpu TEXT NOT NULL, target TEXT NOT NULL,
    threads INTEGER NOT NULL, generator TEXT NOT NULL, timing TEXT NOT NULL, restrictions TEXT NOT NULL, UNIQUE
    (device, cpu, target, threads, generator, timing, restrictions));
CREATE TABLE runs (id INTEGER PRIMARY KEY, first_run_id INTEGER REFERENCES runs, workload_id INTEGER NOT NULL
    REFERENCES workloads, conditions_id INTEGER REFERENCES conditions, budget_trials INTEGER, budget_trials_per_task
    INTEGER, budget_seconds REAL, early_stopping INTEGER, settings TEXT NOT NULL, machine TEXT NOT NULL, state TEXT
    NOT NULL, started_at REAL NOT NULL, elapsed_seconds REAL NOT NULL, profile TEXT NOT NULL);
CREATE TABLE trials (id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs, task_id TEXT NOT NULL REFERENCES
    tasks, conditions_id INTEGER NOT NULL REFERENCES conditions, baseline INTEGER NOT NULL, config TEXT NOT NULL,
    status TEXT NOT NULL, phase TEXT NOT NULL, message TEXT NOT NULL, seconds REAL, drift REAL NOT NULL,
    timeout_seconds REAL, retry_of INTEGER REFERENCES trials, module TEXT, finished_at REAL NOT NULL, samples TEXT NOT
    NULL, command TEXT, log TEXT NOT NULL);
CREATE INDEX trials_by_task ON trials (task_id, conditions_id, seconds / drift);
CREATE INDEX baselines ON trials (task_id, conditions_id) WHERE baseline;
CREATE INDEX trials_with_modules ON trials (module) WHERE module IS NOT NULL;
CREATE INDEX retries ON trials (retry_of) WHERE retry_of IS NOT NULL;
CREATE TABLE verdicts (id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs, trial_id INTEGER NOT NULL
    REFERENCES trials, baseline_trial_id INTEGER REFERENCES trials, last_trial_id INTEGER NOT NULL REFERENCES trials,
    seconds REAL NOT NULL, baseline_seconds REAL, speedup REAL NOT NULL, error REAL NOT NULL, samples TEXT NOT NULL);
CREATE TABLE kernels (trial_id INTEGER PRIMARY KEY REFERENCES trials, symbol TEXT NOT NULL, code BLOB NOT NULL);
CREATE TABLE exports (id INTEGER PRIMARY KEY, format TEXT NOT NULL, path TEXT NOT NULL, sha256 TEXT NOT NULL, trials
    TEXT NOT NULL, created_at REAL NOT NULL);

INSERT INTO workloads VALUES (1, 'operator', 'dense:m=4,n=4,k=4', NULL, '', '{}', '[]', '[]');
INSERT INTO tasks VALUES ('dense_4x4x4', 'dense:m=4,n=4,k=4', 1, 128);
INSERT INTO workload_tasks VALUES (1, 'dense_4x4x4', 1);
INSERT INTO conditions VALUES (1, 'local', 'Some CPU', 'avx2-linux', 1, '1', 'warm', '');
INSERT INTO runs VALUES (1, NULL, 1, 1, 3, NULL, NULL, NULL, '{"tuner":"grid"}', '{}', 'finished', 1.7e9, 0.5, '{}');
INSERT INTO trials VALUES
    (1, 1, 'dense_4x4x4', 1, 1, '{"unroll":1}', 'ok', 'time', '', 5e-8, 1, NULL, NULL, NULL, 1.7e9, '[5e-8]', NULL, ''),
    (2, 1, 'dense_4x4x4', 1, 0, '{"unroll":2}', 'ok', 'time', '', 4e-8, 1, NULL, NULL, NULL, 1.7e9, '[4e-8]', NULL, ''),
    (3, 1, 'dense_4x4x4', 1, 0, '{"unroll":4}', 'run_timeout', 'check', 'Too slow.', NULL, 1, 10, NULL, NULL, 1.7e9,
     '[]', NULL, '');
INSERT INTO verdicts VALUES (1, 1, 2, 1, 3, 4e-8, 5e-8, 1.25, 0.01, '{"1":[5e-8],"2":[4e-8]}');
INSERT INTO kernels VALUES (2, 'symbol', x'636f6465');
INSERT INTO exports VALUES (1, 'csv', '/somewhere/a.csv', '', '[1,2,3]', 1.7e9);
