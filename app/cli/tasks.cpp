#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/workloads/program/program_workload.h"
#include <algorithm>
#include <array>

namespace tw::cli {
namespace {

Json jsonOf(const TaskList& list) {
    Json json = {{"tasks", Json::array()}, {"skipped", Json::array()}, {"notices", list.notices}};
    for (const Task& task : list.tasks) {
        json["tasks"].push_back(
            {{"id", task.id}, {"spec", task.spec}, {"count", task.count}, {"flop", orNull(task.flop)}});
    }
    for (const SkippedNode& node : list.skipped) {
        json["skipped"].push_back({{"node", node.node}, {"op", node.op}, {"reason", node.reason}});
    }
    json["exportable"] = orNull(list.exportable);
    json["blockers"] = Json::array();
    for (const Blocker& blocker : list.blockers) {
        json["blockers"].push_back(
            {{"op", blocker.op}, {"count", blocker.count}, {"node", blocker.node}, {"reason", blocker.reason}});
    }
    return json;
}

/// Whether another node or the export has done its work, or nothing needs it.
bool costsNothing(const SkippedNode& node) {
    return std::ranges::any_of(std::array{"fused", "folded", "replaced", "its result"},
                               [&](const char* start) { return node.reason.starts_with(start); });
}

std::string taskTable(const TaskList& list) {
    const std::vector<Task>& tasks = list.tasks;
    const std::int64_t others = std::ssize(list.skipped) - std::ranges::count_if(list.skipped, costsNothing);
    const auto flopOfAll = [](const Task& task) {
        return static_cast<double>(task.flop.value_or(0)) * static_cast<double>(task.count);
    };
    double total = 0;
    for (const Task& task : tasks) {
        total += flopOfAll(task);
    }
    Table table({"Task", ">Count", ">FLOP", ">Share", "Spec"});
    for (const Task& task : tasks) {
        table.add({task.id, concat(task.count), task.flop ? concat(*task.flop) : "-",
                   task.flop ? shareText(flopOfAll(task) / total) : "-", task.spec});
    }
    return concat(table.text(), "\n", countText(std::ssize(tasks), "task"),
                  total > 0 ? concat(", ", fixedText(total / 1e9, 3), " GFLOP in all") : "",
                  total > 0 && others > 0 ? concat(", which leaves out ", countText(others, "other node")) : "", ".\n",
                  list.exportable == true ? concat(exportableText, "\n") : "");
}

/// One row for each kind of reason, since a model has hundreds of nodes and a handful of those.
std::string skippedTable(const std::vector<SkippedNode>& skipped, bool free) {
    std::map<std::pair<std::string, std::string>, std::vector<const SkippedNode*>> groups;
    for (const SkippedNode& node : skipped) {
        const std::string beforeAnyName = node.reason.substr(0, node.reason.find(" '"));
        if (costsNothing(node) == free) {
            groups[{node.op, beforeAnyName}].push_back(&node);
        }
    }
    Table table({free ? "Fused or folded" : "No task", ">Nodes", "First", "Its reason"});
    for (const auto& [kind, nodes] : groups) {
        table.add({kind.first, concat(nodes.size()), nodes.front()->node, nodes.front()->reason});
    }
    return groups.empty() ? "" : "\n" + table.text();
}

TaskList storedTasks(const std::filesystem::path& file) {
    const Study study(file);
    TaskList list = study.taskList();
    if (const std::optional<Run> latest = latestRun(study.runs())) {
        const WorkloadRecord workload = study.workload(latest->workload);
        if (const auto notice = workloadNamed(workload.kind).changeOf(workload)) {
            list.notices.push_back(notice->text());
        }
    }
    return list;
}

ExitStatus listTasks(const Arguments& arguments) {
    if (arguments.has("WORKLOAD") == arguments.has("--study")) {
        throw InputError("usage", "Name either a workload or a study; see tunewright-cli tasks --help.");
    }
    const TaskList list = arguments.has("--study") ? storedTasks(arguments.study()) : readTasks(arguments.workload());
    std::ranges::for_each(list.notices, printNote);
    const bool isProgram = !arguments.has("--study") && std::ranges::any_of(list.tasks, &Task::isProgram);
    const std::string commands =
        isProgram ? "\n" + printableLines(commandsToShow(pathFromText(list.tasks.front().spec))) : "";
    arguments.answer(jsonOf(list),
                     taskTable(list) + commands + skippedTable(list.skipped, false) + skippedTable(list.skipped, true));
    return Done;
}

} // namespace

Command tasksCommand() {
    std::vector<Parameter> parameters = workloadParameters();
    parameters.push_back({"--study", "FILE", "List a study's tasks instead"});
    return {"tasks", "List the kernels that a workload needs", "resnet50.onnx", parameters, listTasks};
}

} // namespace tw::cli
