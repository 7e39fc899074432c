#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/latest_run.h"
#include "engine/study/study.h"
#include "engine/workloads/model/model_workload.h"
#include "engine/workloads/operator/operator_workload.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/program/program_workload.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/staleness.h"

#include <algorithm>

namespace tw {
namespace {

/// The first that accepts a source reads it. The operator's kind accepts any `word:...`, and the model's anything.
const std::vector<const Workload*>& kinds() {
    static const std::vector<const Workload*> all = {&sourceWorkload(), &programWorkload(), &operatorWorkload(),
                                                     &modelWorkload()};
    return all;
}

} // namespace

const Workload& kindFor(const WorkloadRequest& request) {
    if (trimmed(request.source).empty()) {
        throw InputError("no_workload",
                         "No workload is named; give an ONNX file, a kernel file, or an operator such as "
                         "dense:m=128,n=768,k=768.");
    }
    const Workload& kind =
        **std::ranges::find_if(kinds(), [&](const Workload* one) { return one->accepts(request.source); });
    if (!kind.takesSizes() && !(request.dims.empty() && request.shapes.empty())) {
        throw InputError("bad_option", {theOption("dim"), " and ", theOption("shape"),
                                        " are for models; write an operator's sizes in its spec, and "
                                        "a kernel's sizes in its kernel file."});
    }
    return kind;
}

const Workload& workloadNamed(std::string_view kind) {
    const auto found = std::ranges::find(kinds(), kind, &Workload::name);
    return found == kinds().end() ? operatorWorkload() : **found;
}

WorkloadRecord readWorkload(const WorkloadRequest& request) {
    return kindFor(request).read(request);
}

TaskList readTasks(const WorkloadRequest& request) {
    return kindFor(request).tasksOf(request);
}

WorkloadRecord Workload::resumed(const WorkloadRecord& stored, const std::filesystem::path& movedTo) const {
    // Its file may have been edited. If it is another one altogether, the fingerprint keeps the old results apart.
    return read({movedTo.empty() ? stored.source : pathText(movedTo)});
}

std::string Workload::caveatAbout(const Study& study, const Run& /*run*/, const Trial& trial) const {
    const std::string reason = Staleness(study).reasonFor(trial);
    return reason.empty() ? "" : concat("This is the code of today, and the trial is stale: ", reason);
}

Library Workload::library(const Study& /*study*/, const Task& task, const LibraryRequest& /*request*/) const {
    throw InputError("nothing_to_export", {"The task ", task.id, " makes no library; use ",
                                           Remedy{Remedy::OptionValue, {"format", "json"}}, " for its best config."});
}

Library libraryOf(const Study& study, const LibraryRequest& request) {
    std::vector<Task> tasks = study.tasks();
    for (const std::string& id : request.tasks) {
        study.requireTask(id);
    }
    if (!request.tasks.empty()) {
        std::erase_if(tasks, [&](const Task& task) { return std::ranges::count(request.tasks, task.id) == 0; });
    } else if (!request.chosen.empty()) {
        tasks = transformed(request.chosen, &Pick::task);
    } else if (const std::optional<Run> run = latestOwnRun(study)) {
        tasks = study.workload(run->workload).tasks.tasks;
    }
    // Operators share a library, as do the sizes of one kernel.
    const auto own = std::ranges::find_if_not(tasks, &Task::isOperator);
    if (own != tasks.end() && std::ranges::count(tasks, own->spec, &Task::spec) != std::ssize(tasks)) {
        throw InputError("bad_option", {"The task ", own->id, " cannot share a library; export it alone",
                                        Remedy{Remedy::WithOption, {"task"}}, "."});
    }
    if (own != tasks.end() && !request.sets.empty()) {
        throw InputError(
            "bad_target",
            concat("Only built-in operators and models can have several instruction sets in one library; export ",
                   own->id, " for each alone."));
    }
    const Task task = own == tasks.end() ? Task() : *own;
    Library library = workloadNamed(task.kind).library(study, task, request);
    requireChosenIn(library, request.chosen);
    return library;
}

std::unique_ptr<Tunable> openTask(const Study& study, const Run& run, const Task& task) {
    return workloadNamed(task.kind).open(study.workload(run.workload), task, run.conditions);
}

} // namespace tw
