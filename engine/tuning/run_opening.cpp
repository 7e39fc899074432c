#include "engine/tuning/run_opening.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/study/live_tables.h"
#include "engine/tuning/earlier_versions.h"
#include "engine/tuning/precision/mix_search.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workers/gpus.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Which conditions differ, in the user's words.
std::string differenceOf(const RunConditions& one, const RunConditions& other) {
    std::vector<std::string> names;
    const auto compare = [&](const auto& member, const char* name) {
        if (one.*member != other.*member) {
            names.emplace_back(name);
        }
    };
    compare(&RunConditions::device, "device");
    compare(&RunConditions::cpu, "CPU");
    compare(&RunConditions::target, "target");
    compare(&RunConditions::threads, "thread count");
    compare(&RunConditions::generator, "code generator");
    compare(&RunConditions::timing, "cache mode");
    compare(&RunConditions::restrictions, one.blas() == other.blas() ? "Winograd setting" : "BLAS library");
    return join(names, ", ");
}

WorkloadRequest sizedForSamples(WorkloadRequest request, const TuningOptions& options) {
    const fs::path file = pathFromText(request.source);
    if (options.maxError && kindFor(request).name() == modelKind && !Study::isStudy(file)) {
        const ModelOptions sizes = sizedBySamples({request.dims, request.shapes}, inputsOfModel(file), options.samples);
        request.dims = sizes.dims;
        request.shapes = sizes.shapes;
    }
    return request;
}

} // namespace

OpenedRequest::OpenedRequest(const TuningRequest& request, Notices notices) {
    validate(request.budget);
    // For the module folder's suffix, a module's name, and a compiler's files in the folder of its build.
    requireRoomInPath(request.study, 72);
    if (request.workload) {
        openForNewRun(request, notices);
    } else {
        openForResuming(request, notices);
    }
    disownKilledRuns(*study);
    if (const Storage storage = storageOf(study->path()); storage != Storage::Local) {
        notices.warn(concat("The study lies ",
                            storage == Storage::Network ? "on a network drive" : "in a synced folder",
                            ", where it can be damaged while it is written; keep it on a local disk."));
    }
}

void OpenedRequest::openForNewRun(const TuningRequest& request, Notices& notices) {
    options = request.options.value_or(TuningOptions());
    validate(options);
    workload = readWorkload(sizedForSamples(*request.workload, options));
    requireFitForMixes(workload, options);
    if (workload.tasks.tasks.empty()) {
        throw InputError("no_tasks", {"'", workload.source, "' has no layer that can be tuned; ",
                                      Remedy{Remedy::Listing, {"tasks"}}, " gives the reason for each node."});
    }
    for (const fs::path& earlier : options.warmStart) {
        const Study mustOpen(earlier);
    }
    study.emplace(request.study);
    for (const std::string& assumption : workload.tasks.notices) {
        notices.inform(storedMessage(assumption));
    }
    if (workload.tasks.exportable == true) {
        notices.inform(exportableText);
    }
    if (const std::optional<Run> last = latestOwnRun(*study)) {
        const WorkloadRecord before = study->workload(last->workload);
        if (before.source == workload.source && before.hash != workload.hash) {
            notices.inform("The model has changed since the study's last run. Layers of the same "
                           "shape keep their results.");
        }
    }
}

void OpenedRequest::openForResuming(const TuningRequest& request, Notices& notices) {
    const TuningOptions& stored = resumedOptions = storedOptions(Study(request.study));
    options = request.options.value_or(stored);
    validate(options);
    std::erase_if(options.warmStart, [&](const fs::path& earlier) {
        if (std::count(stored.warmStart.begin(), stored.warmStart.end(), earlier) > 0 && !Study::isStudy(earlier)) {
            notices.warn(concat("The warm-start study '", earlier, "' is gone."));
            return true;
        }
        const Study mustOpen(earlier);
        return false;
    });
    study.emplace(request.study);
    workload = study->workload(latestOwnRun(*study)->workload);
    requireFitForMixes(workload, options);
    const Workload& kind = workloadNamed(workload.kind);
    if (const auto sentence = request.movedModel.empty() ? kind.changeOf(workload) : std::nullopt) {
        notices.warn(*sentence);
    }
    workload = kind.resumed(workload, request.movedModel);
}

std::optional<std::string> changeSinceLastRun(const Study& study, const WorkloadRecord& workload,
                                              const RunConditions& conditions) {
    const std::optional<Run> last = latestOwnRun(study);
    if (!last || last->conditions == conditions) {
        return std::nullopt;
    }
    const std::vector<Task> before = study.workload(last->workload).tasks.tasks;
    if (!std::ranges::equal(before, workload.tasks.tasks, {}, &Task::id, &Task::id)) {
        return std::nullopt;
    }
    if (last->conditions.device == conditions.device) {
        if (const std::string reason = workloadNamed(workload.kind).staleReason(last->conditions, conditions);
            !reason.empty()) {
            return concat("Earlier results are stale: ", reason, ".",
                          !areVersionsOfOne(last->conditions, conditions) ? ""
                          : std::ranges::any_of(before, &Task::isProgram)
                              ? " Their configs are run again."
                              : " Their configs are built again, and timed again only if their code or the right "
                                "results differ.");
        }
    }
    return concat("This run differs from the last in its ", differenceOf(last->conditions, conditions),
                  ", so their results are kept apart.");
}

std::string lastCpuOf(const Study& study, const std::string& device) {
    std::string cpu;
    for (const Run& run : study.runs()) {
        const bool isAlike = run.conditions.device == DeviceName(device).machine && !run.conditions.imported();
        cpu = isAlike && (!DeviceName(device).api || optionsOf(run).device == device) ? run.conditions.cpu : cpu;
    }
    return cpu;
}

} // namespace tw
