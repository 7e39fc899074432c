#include "engine/study/study_writer.h"

#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"
#include "engine/study/module_folder.h"
#include "engine/study/rows.h"
#include "engine/study/study_file.h"
#include "engine/study/tuner_lock.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/program_messages.h"

#include <algorithm>

namespace tw {

namespace fs = std::filesystem;

namespace {

/// Keeps the kernels of baselines, of verdicts' winners, of leaders, and of those that would lead if these failed.
void pruneKernels(const Study& study) {
    const Database& database = study.database();
    const std::string_view spare = " FROM kernels CROSS JOIN trials t ON t.id = trial_id WHERE NOT baseline AND "
                                   "trial_id NOT IN (SELECT trial_id FROM verdicts)";
    std::vector<std::int64_t> kept;
    Statement rows = database.query(
        concat("SELECT task_id, ", kindOfTask, ", ", conditionColumns, " FROM (SELECT DISTINCT task_id, conditions_id",
               spare, ") JOIN tasks t ON t.id = task_id JOIN conditions c ON c.id = conditions_id"));
    while (rows.next()) {
        Task task;
        rows.readInto(task.id, task.kind);
        const std::vector<Lead> leads = study.standing(task, readConditions(rows)).history();
        std::set<std::int64_t> latest;
        for (auto lead = leads.rbegin(); lead != leads.rend() && latest.size() < 2; ++lead) {
            latest.insert(lead->trial);
        }
        kept.insert(kept.end(), latest.begin(), latest.end());
    }
    database.execute(concat("DELETE FROM kernels WHERE trial_id IN (SELECT trial_id", spare,
                            " AND trial_id NOT IN (SELECT value FROM json_each(?)))"),
                     columnOf(kept));
}

/// Of a file, or of the files in a folder.
std::uintmax_t bytesAt(const fs::path& place) {
    std::vector<fs::path> paths = pathsBelow(place);
    paths.push_back(place);
    std::uintmax_t bytes = 0;
    for (const fs::path& path : paths) {
        std::error_code noFile;
        const std::uintmax_t size = fs::file_size(path, noFile);
        bytes += noFile || isLink(path) ? 0 : size;
    }
    return bytes;
}

void addWarnings(const Database& database, const Run& run) {
    for (const std::string& message : run.warnings) {
        database.execute("INSERT OR IGNORE INTO run_warnings (run_id, message) VALUES (?, ?)", run.id, message);
    }
}

} // namespace

StudyWriter::StudyWriter(const fs::path& file) {
    path_ = resolvedPath(file);
    std::error_code error;
    // An empty file is what mktemp and some file dialogs leave.
    const auto isVacant = [&] {
        return !fs::exists(path_, error) || (fs::is_regular_file(path_, error) && fs::file_size(path_, error) == 0);
    };
    if (!isVacant()) {
        requireStudy(path_);
    }
    lock_ = std::make_unique<TunerLock>(path_);
    if (isVacant()) {
        removeOnClose_ = !fs::exists(path_, error);
        createStudy(path_);
    }
    database_ = openForWriting(path_);
}

StudyWriter::~StudyWriter() {
    database_.reset(); // While it is still locked.
    if (removeOnClose_) {
        std::error_code error;
        fs::remove(path(), error);
    }
}

std::int64_t StudyWriter::addWorkload(const WorkloadRecord& workload) {
    Transaction transaction(database(), Transaction::Kind::Write);
    if (!std::ranges::all_of(workload.tasks.tasks, &Task::isOperator)) {
        requireRoomFor(workload.tasks.tasks);
    }
    for (const Task& task : workload.tasks.tasks) {
        database().execute(
            "INSERT INTO tasks (id, spec, count, flop) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET spec = excluded.spec, count = excluded.count, flop = excluded.flop",
            task.id, task.spec, task.count, task.flop);
    }
    auto id = database().value<std::int64_t>(
        "SELECT max(id) FROM workloads WHERE (kind, source, sha256, options) = (?, ?, ?, ?)", workload.kind,
        workload.source, workload.hash, workload.options);
    if (!id || this->workload(*id).tasks.tasks != workload.tasks.tasks) {
        const fs::path relative = pathFromText(workload.source).lexically_relative(path().parent_path());
        id = database().insert("INSERT INTO workloads (kind, source, relative_path, sha256, options, skipped, notices) "
                               "VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?)",
                               workload.kind, workload.source, portableText(relative), workload.hash, workload.options,
                               columnOf(workload.tasks.skipped), columnOf(workload.tasks.notices));
        for (const Task& task : workload.tasks.tasks) {
            database().execute("INSERT INTO workload_tasks (workload_id, task_id, count) VALUES (?, ?, ?)", *id,
                               task.id, task.count);
        }
    }
    transaction.commit();
    return *id;
}

void StudyWriter::addRun(Run& run, std::int64_t inPlaceOf) {
    Transaction transaction(database(), Transaction::Kind::Write);
    const RunConditions& conditions = run.conditions;
    const auto conditionsId = database().value<std::int64_t>(
        "INSERT INTO conditions (device, cpu, target, threads, generator, timing, restrictions) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET device = device RETURNING id",
        conditions.device, conditions.cpu, targetColumnOf(conditions), conditions.threads, conditions.generator,
        conditions.timing, conditions.restrictions);
    // A run must come after the others even if this clock, or that of a study merged in, is wrong.
    const double now =
        std::max(unixTimeNow(), database().value<double>("SELECT max(started_at) + 0.001 FROM runs").value_or(0));
    const std::int64_t id = database().insert(
        "INSERT OR REPLACE INTO runs (id, first_run_id, workload_id, conditions_id, budget_trials, "
        "budget_trials_per_task, "
        "budget_seconds, early_stopping, settings, machine, state, started_at, elapsed_seconds, profile) "
        "VALUES (nullif(?, 0), nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        inPlaceOf, run.firstRun, run.workload, conditionsId, run.budget.trials, run.budget.trialsPerTask,
        run.budget.seconds, run.budget.earlyStopping, run.settings, run.machine, nameOf(run.state), now,
        run.elapsedSeconds, columnOf(run.profile));
    addWarnings(database(), {.id = id, .warnings = run.warnings});
    transaction.commit();
    removeOnClose_ = false;
    run.id = id;
    run.firstRun = run.firstRun == 0 ? id : run.firstRun;
    run.startedAt = now;
}

void StudyWriter::updateRun(const Run& run) {
    Transaction transaction(database(), Transaction::Kind::Write);
    addWarnings(database(), run);
    database().execute("UPDATE runs SET state = ?, elapsed_seconds = ?, profile = ?, budget_trials = ?, "
                       "budget_trials_per_task = ?, budget_seconds = ?, early_stopping = ?, machine = ?, "
                       "started_at = coalesce(nullif(?, 0), started_at) WHERE id = ?",
                       nameOf(run.state), run.elapsedSeconds, columnOf(run.profile), run.budget.trials,
                       run.budget.trialsPerTask, run.budget.seconds, run.budget.earlyStopping, run.machine,
                       run.startedAt, run.id);
    transaction.commit();
}

void StudyWriter::markFailed(std::int64_t trial, const Outcome& outcome) {
    Transaction transaction(database(), Transaction::Kind::Write);
    const Outcome before = this->trial(trial).value().outcome;
    const auto stored = [&](std::string_view name) {
        return columnOf(std::vector{std::string(name), factOf(before, name)});
    };
    const auto twins = database().value<std::vector<std::int64_t>>(
        "SELECT json_group_array(t.id) FROM trials f JOIN conditions fc ON fc.id = f.conditions_id "
        "JOIN trials t ON t.task_id = f.task_id JOIN conditions c ON c.id = t.conditions_id "
        "JOIN trial_facts ON trial_id = t.id WHERE f.id = ? AND t.id != f.id AND t.status = 'ok' AND "
        "(c.device, c.cpu, c.threads) = (fc.device, fc.cpu, fc.threads) AND instr(facts, ?) AND instr(facts, ?)",
        trial, stored(fact::code), stored(fact::rightResults));
    std::vector<std::int64_t> failed = twins.value_or(std::vector<std::int64_t>());
    failed.push_back(trial);
    for (const std::int64_t id : failed) {
        OutcomeFacts facts = this->trial(id).value().outcome.facts;
        facts.insert(facts.end(), outcome.facts.begin(), outcome.facts.end());
        TrialInserter(database()).setFacts(id, facts);
        database().execute(
            "UPDATE trials SET status = ?, phase = ?, message = ?, seconds = NULL, samples = '[]' WHERE id = ?",
            nameOf(outcome.status), nameOf(outcome.phase), outcome.message, id);
    }
    transaction.commit();
}

std::int64_t StudyWriter::addTrial(const TrialRecord& record, const KernelObject* kernel) {
    const Trial& trial = record.trial;
    const fs::path module = trial.module.empty() ? fs::path() : trial.module.lexically_relative(path().parent_path());
    Transaction transaction(database(), Transaction::Kind::Write);
    const std::int64_t id = TrialInserter(database())
                                .add({.run = trial.run,
                                      .task = trial.task,
                                      .status = trial.outcome.status,
                                      .baseline = trial.baseline,
                                      .seconds = trial.seconds,
                                      .finishedAt = trial.finishedAt > 0 ? trial.finishedAt : unixTimeNow(),
                                      .config = columnOf(trial.config),
                                      .message = trial.outcome.message,
                                      .samples = columnOf(trial.samples),
                                      .phase = nameOf(trial.outcome.phase),
                                      .log = trial.outcome.log,
                                      .drift = record.drift,
                                      .timeoutSeconds = record.timeoutSeconds,
                                      .retryOf = record.retryOf,
                                      .command = trial.command,
                                      .module = portableText(module)},
                                     trial.outcome.facts);
    if (kernel != nullptr) {
        keepKernel(id, *kernel);
    }
    transaction.commit();
    return id;
}

void StudyWriter::setDrift(const std::map<std::int64_t, double>& drifts) {
    Transaction transaction(database(), Transaction::Kind::Write);
    for (const auto& [trial, drift] : drifts) {
        database().execute("UPDATE trials SET drift = ? WHERE id = ?", drift, trial);
    }
    transaction.commit();
}

void StudyWriter::keepKernel(std::int64_t trial, const KernelObject& kernel) {
    Transaction transaction(database(), Transaction::Kind::Write);
    database().execute("INSERT OR REPLACE INTO kernels (trial_id, symbol, code) VALUES (?, ?, ?)", trial, kernel.symbol,
                       Blob{kernel.code});
    database().execute("INSERT OR REPLACE INTO kernel_checksums (trial_id, checksum) VALUES (?, ?)", trial,
                       checksumColumnOf(kernel));
    transaction.commit();
}

void StudyWriter::addPairing(const std::string& task, const Pairing& pairing) {
    std::map<std::string, std::vector<double>> samples;
    for (const Pairing::Entrant& entrant : pairing.entrants) {
        samples[std::to_string(entrant.trial)] = entrant.seconds;
    }
    if (!pairing.verdict) {
        database().execute("INSERT INTO pairings (run_id, conditions_id, task_id, last_trial_id, samples) "
                           "VALUES (?1, (SELECT conditions_id FROM runs WHERE id = ?1), ?, ?, ?)",
                           pairing.run, task, pairing.afterTrial, columnOf(samples));
        return;
    }
    // The figures are for whoever queries the study. A Standing reads the samples.
    Standing alone;
    alone.add(pairing);
    const Lead& lead = *alone.lead();
    database().execute("INSERT INTO verdicts (run_id, trial_id, baseline_trial_id, last_trial_id, seconds, "
                       "baseline_seconds, speedup, error, samples) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       pairing.run, lead.trial, lead.baseline ? std::optional(lead.baseline->trial) : std::nullopt,
                       pairing.afterTrial, lead.seconds,
                       lead.baseline ? std::optional(lead.baseline->seconds) : std::nullopt, lead.speedup().value_or(1),
                       lead.error, columnOf(samples));
}

void StudyWriter::setModule(std::int64_t trial, const fs::path& module) {
    database().execute("UPDATE trials SET module = ? WHERE id = ?",
                       portableText(module.lexically_relative(path().parent_path())), trial);
}

fs::path StudyWriter::newModulePath(const Run& run) {
    const fs::path folder = moduleFolderOf(path());
    std::error_code error;
    fs::create_directory(folder, error);
    if (!isRealFolder(folder)) {
        throw InputError("study_inaccessible", concat("The study's modules need a folder of their own at '", folder,
                                                      "'; move what is there, or name another study."));
    }
    if (modulesNamed_ == 0) {
        removeLinksIn(folder);
    }
    return folder / concat("run", run.id, "-", ++modulesNamed_, sharedLibrarySuffix(run.conditions.target.os));
}

void StudyWriter::prune(const ModuleLimits& limits) {
    const fs::path folder = moduleFolderOf(path());
    std::error_code error;
    Transaction transaction(database(), Transaction::Kind::Write);
    pruneKernels(*this);

    // Winners and baselines first, then every task's fastest, then every task's second fastest, and so on.
    Statement rows = database().query(
        "SELECT id, module, needed, failed FROM (SELECT id, module, seconds IS NULL AS failed, "
        "baseline OR id IN (SELECT trial_id FROM kernels) AS needed, row_number() OVER (PARTITION BY task_id, "
        "conditions_id ORDER BY seconds IS NULL, seconds / drift, iif(seconds IS NULL, -id, id)) AS place "
        "FROM trials WHERE module IS NOT NULL) ORDER BY needed DESC, place, id");
    std::set<fs::path> kept;
    std::vector<std::int64_t> dropped;
    std::uintmax_t bytes = 0;
    std::uintmax_t folderBytes = 0;
    std::size_t failedFolders = 0;
    while (rows.next()) {
        const auto id = rows.read<std::int64_t>();
        const fs::path name = pathFromText(rows.read<std::string>()).filename();
        const auto isNeeded = rows.read<bool>();
        const auto hasFailed = rows.read<bool>();
        bool keeps = false;
        if (name.extension() != programModuleSuffix) {
            bytes += bytesAt(folder / name);
            keeps = kept.size() < limits.files && bytes <= limits.bytes;
        } else if (isNeeded || (hasFailed && ++failedFolders <= limits.failedFolders)) {
            const std::uintmax_t withThis = folderBytes + bytesAt(folder / name);
            keeps = withThis <= limits.folderBytes;
            folderBytes = keeps ? withThis : folderBytes;
        }
        if (keeps || limits.inUse.contains(folder / name)) {
            kept.insert(name);
        } else {
            dropped.push_back(id);
        }
    }
    database().execute("UPDATE trials SET module = NULL WHERE id IN (SELECT value FROM json_each(?))",
                       columnOf(dropped));
    transaction.commit();

    sweepModules(folder, kept, limits.inUse);
    if (isRealFolder(folder) && fs::is_empty(folder, error)) {
        fs::remove(folder, error);
    }
}

} // namespace tw
