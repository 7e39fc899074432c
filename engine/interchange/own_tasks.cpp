#include "engine/interchange/own_tasks.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"
#include "engine/study/imported.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

TaskList counterpartsOf(const std::vector<ImportedTask>& imported, const std::filesystem::path& file) {
    TaskList list;
    bool otherTypes = false;
    for (const auto& [theirs, counterpart] : imported) {
        if (!counterpart) {
            list.skipped.push_back({theirs.id, theirs.spec.substr(0, theirs.spec.find(' ')),
                                    "not a conv2d, dense or batch_matmul whose shapes the log gives"});
            continue;
        }
        // Several of TVM's templates may serve one layer, so a count cannot be had from a log.
        if (const Task task = taskFor(*counterpart); std::ranges::count(list.tasks, task) == 0) {
            list.tasks.push_back(task);
        }
        otherTypes = otherTypes || theirs.spec.find(" float32[") != theirs.spec.find(' ');
    }
    if (list.tasks.empty()) {
        throw InputError("no_tasks", concat("'", file,
                                            "' has no conv2d, dense or batch_matmul with known shapes, so "
                                            "it gives nothing to tune; import it to see its results."));
    }
    if (otherTypes) {
        list.notices.emplace_back("Some of the log's tasks are not float32; they are tuned as float32 here.");
    }
    return list;
}

TaskList tasksOfLog(const std::filesystem::path& file) {
    std::vector<ImportedTask> tasks;
    std::set<const LogTask*> seen;
    std::set<std::string> ids;
    LogProblems problems;
    LogReader(file, problems, [&](const LogTask& task, LogRecord& /*record*/, std::string_view /*text*/) {
        if (seen.insert(&task).second && ids.insert(studyTaskOf(task).id).second) {
            tasks.push_back({studyTaskOf(task), task.counterpart});
        }
    }).readAll();
    TaskList list = counterpartsOf(tasks, file);
    if (problems.damagedCount > 0) {
        list.notices.push_back(concat("Damaged lines were left out: ", problems.damagedCount,
                                      ", the first of them line ", problems.damaged.front().line, "."));
    }
    return list;
}

} // namespace

bool hasImportedTasks(const std::filesystem::path& file) {
    if (!Study::isStudy(file)) {
        return isTuningLog(file);
    }
    const std::vector<Run> runs = Study(file).runs();
    return std::any_of(runs.begin(), runs.end(), [](const Run& run) { return run.conditions.imported(); });
}

TaskList ownTasksOf(const std::filesystem::path& file) {
    return Study::isStudy(file) ? counterpartsOf(importedTasks(Study(file)), file) : tasksOfLog(file);
}

} // namespace tw
