#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/workloads/model/model_workload.h"
#include "engine/workloads/operator/operator_workload.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/workload.h"

#include <algorithm>

namespace tw {
namespace {

/// The first that accepts a source reads it. The last accepts any.
const std::vector<const Workload*>& kinds() {
    static const std::vector<const Workload*> all = {&sourceWorkload(), &operatorWorkload(), &modelWorkload()};
    return all;
}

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

} // namespace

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

std::unique_ptr<Tunable> openTask(const Study& study, const Run& run, const Task& task) {
    return workloadNamed(task.kind).open(study.workload(run.workload), task, run.conditions);
}

} // namespace tw
