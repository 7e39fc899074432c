#include "engine/study/study.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/module_folder.h"
#include "engine/study/precision_tables.h"
#include "engine/study/rows.h"
#include "engine/study/study_file.h"
#include "engine/study/tuner_lock.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;

std::optional<Unit> reportedUnitOf(const Database& database, const std::string& task) {
    const auto options = database.value<std::string>("SELECT options FROM workloads CROSS JOIN workload_tasks ON "
                                                     "workload_id = id WHERE task_id = ? AND kind = ? LIMIT 1",
                                                     task, std::string_view(programKind));
    try {
        const nlohmann::json score = fromColumn<nlohmann::json>(options.value_or("")).at(scoreKey);
        return Unit{score.at("unit").get<std::string>(), score.at("less_is_better").get<bool>()};
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

std::vector<Task> readTasks(const Database& database, Statement rows) {
    std::vector<Task> tasks;
    while (rows.next()) {
        Task& task = tasks.emplace_back();
        rows.readInto(task.id, task.spec, task.count, task.flop, task.kind);
        task.reportedUnit = task.isProgram() ? reportedUnitOf(database, task.id) : std::nullopt;
    }
    return tasks;
}

/// Their times would otherwise be added to those of the layers that took their place.
void dropTasksOfOtherMixes(const Study& study, const WorkloadRecord& shown, std::vector<Task>& tasks) {
    const std::optional<PrecisionGoal> goal = goalOf(shown);
    Statement rows = study.database().query(
        "SELECT id FROM workloads WHERE kind = ? AND (source = ? OR sha256 = ?) AND (? OR instr(options, 'precision'))",
        shown.kind, shown.source, shown.hash, goal.has_value());
    while (rows.next()) {
        if (const WorkloadRecord other = study.workload(rows.read<std::int64_t>()); goalOf(other) != goal) {
            std::erase_if(
                tasks, [&](const Task& task) { return std::ranges::count(other.tasks.tasks, task.id, &Task::id) > 0; });
        }
    }
    for (const Task& task : shown.tasks.tasks) {
        if (std::ranges::count(tasks, task.id, &Task::id) == 0) {
            tasks.push_back(task);
        }
    }
}

} // namespace

Study::Study(const fs::path& file) : path_(resolvedPath(file)), database_(openForReading(path_)) {}

Study::Study() = default;
Study::Study(Study&&) noexcept = default;
Study& Study::operator=(Study&&) noexcept = default;
Study::~Study() = default;

bool Study::occupies(const fs::path& file) const {
    const fs::path resolved = resolvedPath(file);
    return std::ranges::any_of(std::array{"", "-wal", "-shm", "-lock"},
                               [&](const char* suffix) { return resolved == (fs::path(path_) += suffix); });
}

bool Study::isCopy() const {
    return database_->isCopy();
}

bool Study::isBeingTuned() const {
    return TunerLock::isHeld(path_);
}

std::vector<Task> Study::tasks() const {
    return readTasks(*database_, database_->query(concat("SELECT id, spec, count, flop, ", kindOfTask,
                                                         " FROM tasks t ORDER BY rowid")));
}

void Study::requireTask(const std::string& id) const {
    if (!database_->value<std::int64_t>("SELECT 1 FROM tasks WHERE id = ?", id)) {
        throw InputError("unknown_task",
                         {"The study has no task '", id, "'; ", Remedy{Remedy::Listing, {"tasks"}}, " lists them."});
    }
}

void Study::requireRoomFor(const std::vector<Task>& added) const {
    const auto described = [](const Task& task) {
        const std::optional<Unit>& unit = task.reportedUnit;
        return !task.isProgram() ? "a kernel's time"
               : unit            ? concat("a program's ", unit->lessIsBetter ? "least " : "greatest ",
                               unit->name.empty() ? "score" : unit->name)
                                 : "a program's least time";
    };
    for (const Task& known : tasks()) {
        const auto same = known.isOperator() ? added.end() : std::ranges::find(added, known.id, &Task::id);
        if (same != added.end() &&
            (known.isProgram() != same->isProgram() || known.reportedUnit != same->reportedUnit)) {
            throw InputError("other_score",
                             concat("The study's task '", known.id, "' seeks ", described(known), ", and this one ",
                                    described(*same), "; give it another name, or another study."));
        }
    }
}

std::vector<Run> Study::runs() const {
    Statement rows = database_->query(
        concat("SELECT r.id, coalesce(first_run_id, r.id), workload_id, budget_trials, budget_trials_per_task, "
               "budget_seconds, early_stopping, settings, machine, started_at, elapsed_seconds, profile, state, ",
               conditionColumns, " FROM runs r JOIN conditions c ON c.id = conditions_id ORDER BY r.id"));
    std::vector<Run> runs;
    while (rows.next()) {
        Run& run = runs.emplace_back();
        rows.readInto(run.id, run.firstRun, run.workload, run.budget.trials, run.budget.trialsPerTask,
                      run.budget.seconds, run.budget.earlyStopping, run.settings, run.machine, run.startedAt,
                      run.elapsedSeconds, run.profile);
        run.settings = shallowJson(run.settings);
        run.machine = shallowJson(run.machine);
        const auto name = rows.read<std::string>();
        for (const RunState state : {RunState::Finished, RunState::Stopped, RunState::Failed}) {
            run.state = nameOf(state) == name ? state : run.state;
        }
        run.conditions = readConditions(rows);
    }
    for (rows = database_->query("SELECT run_id, message FROM run_warnings ORDER BY rowid"); rows.next();) {
        if (const auto run = std::ranges::find(runs, rows.read<std::int64_t>(), &Run::id); run != runs.end()) {
            run->warnings.push_back(rows.read<std::string>());
        }
    }
    return runs;
}

WorkloadRecord Study::workload(std::int64_t id) const {
    Statement row = database_->query(
        "SELECT kind, source, sha256, options, relative_path, skipped, notices FROM workloads WHERE id = ?", id);
    if (!row.next()) {
        refuseDamaged(path_, concat("it lacks workload ", id));
    }
    WorkloadRecord workload;
    std::string relative;
    row.readInto(workload.kind, workload.source, workload.hash, workload.options, relative, workload.tasks.skipped,
                 workload.tasks.notices);
    workload.options = shallowJson(workload.options);
    workload.tasks.tasks = readTasks(
        *database_,
        database_->query(
            concat("SELECT t.id, spec, w.count, flop, ", kindOfTask,
                   " FROM workload_tasks w JOIN tasks t ON t.id = w.task_id WHERE w.workload_id = ? ORDER BY w.rowid"),
            id));
    std::error_code error;
    const fs::path beside = (path_.parent_path() / pathFromText(relative)).lexically_normal();
    // The user's own code is edited, so in a copy of its folder it is the copy that counts.
    const bool isEdited = !std::ranges::all_of(workload.tasks.tasks, &Task::isOperator);
    if (!relative.empty() && fs::exists(beside, error) &&
        (isEdited || !fs::exists(pathFromText(workload.source), error))) {
        workload.source = pathText(beside);
    }
    return workload;
}

TaskList Study::taskList(const std::optional<RunConditions>& conditions) const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    const std::vector<Run> ordered = latestFirst(runs());
    if (ordered.empty()) {
        return {tasks()};
    }
    const WorkloadRecord latest = workload(ordered.front().workload);
    TaskList list = latest.tasks;
    list.tasks = tasks();
    const auto shown = std::ranges::find(ordered, conditions.value_or(ordered.front().conditions), &Run::conditions);
    if (latest.kind == modelKind) {
        const bool isEarlier = shown != ordered.end() && shown->workload != ordered.front().workload;
        dropTasksOfOtherMixes(*this, isEarlier ? workload(shown->workload) : latest, list.tasks);
    }
    return list;
}

std::vector<TrialRecord> Study::records(const TrialFilter& filter) const {
    const auto status = filter.status ? std::optional(nameOf(*filter.status)) : std::nullopt;
    const auto conditions = filter.conditions ? std::optional(idOf(*database_, *filter.conditions)) : std::nullopt;
    const char* details = ", samples, coalesce(command, CASE WHEN generator GLOB 'import:*' THEN '' END), log, "
                          "(SELECT facts FROM trial_facts WHERE trial_id = t.id)";
    // An index serves a task under its conditions, but only where SQLite sees both for what they are.
    const char* place = filter.task && conditions
                            ? "task_id = ?3 AND conditions_id = ?4"
                            : "(?3 IS NULL OR task_id = ?3) AND (?4 IS NULL OR conditions_id = ?4)";
    Statement rows = database_->query(
        concat("SELECT t.id, run_id, task_id, device, threads, baseline, message, seconds, finished_at, drift, "
               "timeout_seconds, retry_of, config, status, phase, module",
               filter.details ? details : "", " FROM trials t JOIN conditions c ON c.id = conditions_id WHERE ",
               "t.id > ?1 AND (?2 IS NULL OR status = ?2) AND ", place, " ORDER BY t.id LIMIT ?5"),
        filter.afterId, status, filter.task, conditions, filter.limit.value_or(-1));
    const std::string rerun = concat("tunewright-cli rerun --study ", shellWord(portableText(path_)), " --trial ");
    std::vector<TrialRecord> records;
    while (rows.next()) {
        TrialRecord& record = records.emplace_back();
        Trial& trial = record.trial;
        rows.readInto(trial.id, trial.run, trial.task, trial.device, trial.threads, trial.baseline,
                      trial.outcome.message, trial.seconds, trial.finishedAt, record.drift, record.timeoutSeconds,
                      record.retryOf, trial.config);
        trial.outcome.status = statusNamed(rows.read<std::string_view>()).value_or(Status::Failed);
        trial.outcome.phase = phaseNamed(rows.read<std::string_view>()).value_or(Phase::Time);
        trial.module = findModule(path_, rows.read<std::string_view>());
        if (filter.details) {
            rows.readInto(trial.samples);
            // Made up here, so that it still holds after the study has moved.
            trial.command = rows.read<std::optional<std::string>>().value_or(concat(rerun, trial.id));
            rows.readInto(trial.outcome.log);
            trial.outcome.facts = readFacts(*database_, rows.read<std::string_view>());
        }
    }
    return records;
}

void Study::forEachRecord(TrialFilter filter, const std::function<void(const TrialRecord&)>& visit) const {
    filter.limit = 5000;
    for (std::vector<TrialRecord> page = records(filter); !page.empty(); page = records(filter)) {
        std::ranges::for_each(page, visit);
        filter.afterId = page.back().trial.id;
    }
}

std::vector<Trial> Study::trials(const TrialFilter& filter) const {
    return transformed(records(filter), &TrialRecord::trial);
}

std::optional<Trial> Study::trial(std::int64_t id) const {
    const std::optional<TrialRecord> found = record(id);
    return found ? std::optional(found->trial) : std::nullopt;
}

std::optional<TrialRecord> Study::record(std::int64_t id) const {
    const std::vector<TrialRecord> found = records({.afterId = std::max<std::int64_t>(id, 1) - 1, .limit = 1});
    return !found.empty() && found.front().trial.id == id ? std::optional(found.front()) : std::nullopt;
}

std::vector<TrialRecord> Study::history(const std::string& task, const RunConditions& conditions) const {
    return records({.task = task, .details = false, .conditions = conditions});
}

std::vector<Cause> Study::failures() const {
    FailureCensus census;
    return failures(census, std::nullopt);
}

std::vector<Cause> Study::failures(FailureCensus& census, const std::optional<RunConditions>& conditions) const {
    forEachRecord({.afterId = census.lastTrial(), .details = false, .conditions = conditions},
                  [&](const TrialRecord& record) { census.add(record); });
    return census.causes();
}

std::optional<KernelObject> Study::kernel(std::int64_t trial) const {
    Statement row = database_->query(
        "SELECT symbol, code, checksum FROM kernels JOIN kernel_checksums USING (trial_id) WHERE trial_id = ?", trial);
    if (!row.next()) {
        return std::nullopt;
    }
    KernelObject kernel;
    row.readInto(kernel.symbol, kernel.code);
    return row.read<std::string>() == checksumColumnOf(kernel) ? std::optional(kernel) : std::nullopt;
}

std::vector<ExportRecord> Study::exports() const {
    Statement rows = database_->query("SELECT format, sha256, created_at, trials, path FROM exports ORDER BY id");
    std::vector<ExportRecord> records;
    while (rows.next()) {
        ExportRecord& record = records.emplace_back();
        rows.readInto(record.format, record.hash, record.createdAt, record.trials);
        record.path = pathFromText(rows.read<std::string>());
    }
    return records;
}

void Study::recordExport(const ExportRecord& record) const {
    openForWriting(path_, OlderStudy::Leave)
        ->execute("INSERT INTO exports (format, path, sha256, trials, created_at) VALUES (?, ?, ?, ?, ?)",
                  record.format, pathText(record.path), record.hash, columnOf(record.trials), unixTimeNow());
}

} // namespace tw
