#include "engine/study/imported.h"

#include "engine/base/text.h"
#include "engine/study/database.h"

namespace tw {

Run runOfLog(StudyWriter& study, const std::filesystem::path& log, const RunConditions& conditions) {
    const auto workload = study.database().value<std::int64_t>(
        "SELECT max(id) FROM workloads WHERE kind = 'import' AND source = ?", pathText(log));
    Run run{.workload = workload ? *workload : study.addWorkload({"import", pathText(log)}), .conditions = conditions};
    for (const Run& earlier : study.runs()) {
        const RunConditions& then = earlier.conditions;
        if (earlier.workload == run.workload && then.device == conditions.device &&
            then.generator == conditions.generator) {
            run = earlier;
        }
    }
    if (run.id == 0) {
        study.addRun(run);
    }
    return run;
}

void addImportedTask(StudyWriter& study, const Run& run, const ImportedTask& imported) {
    const Database& database = study.database();
    const Task& task = imported.task;
    database.execute("INSERT OR IGNORE INTO tasks (id, spec, count, flop) VALUES (?, ?, 1, ?)", task.id, task.spec,
                     task.flop);
    database.execute("INSERT OR IGNORE INTO workload_tasks (workload_id, task_id, count) VALUES (?, ?, 1)",
                     run.workload, task.id);
    if (imported.counterpart) {
        database.execute("INSERT OR IGNORE INTO imported_tasks (task_id, counterpart) VALUES (?, ?)", task.id,
                         specOf(*imported.counterpart));
    }
}

std::vector<ImportedTask> importedTasks(const Study& study) {
    Statement rows = study.database().query(
        "SELECT id, spec, counterpart FROM tasks LEFT JOIN imported_tasks ON task_id = id WHERE id IN (SELECT task_id "
        "FROM workload_tasks JOIN workloads w ON w.id = workload_id WHERE kind = 'import') ORDER BY tasks.rowid");
    std::vector<ImportedTask> tasks;
    while (rows.next()) {
        ImportedTask& imported = tasks.emplace_back();
        rows.readInto(imported.task.id, imported.task.spec);
        if (const auto counterpart = rows.read<std::optional<std::string>>()) {
            imported.counterpart = parseOperator(*counterpart);
        }
    }
    return tasks;
}

void keepImportedLine(StudyWriter& study, std::int64_t trial, std::string_view line, std::int64_t outdone) {
    study.database().execute("DELETE FROM imported_lines WHERE trial_id = ?", outdone);
    study.database().execute("INSERT OR IGNORE INTO imported_lines (trial_id, line) VALUES (?, ?)", trial, line);
}

std::map<std::int64_t, std::string> importedLines(const Study& study) {
    std::map<std::int64_t, std::string> lines;
    for (Statement rows = study.database().query("SELECT trial_id, line FROM imported_lines"); rows.next();) {
        rows.readInto(lines[rows.read<std::int64_t>()]);
    }
    return lines;
}

} // namespace tw
