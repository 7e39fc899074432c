// Current are the results that agree with the kernel's files as they are now, and with its latest run on their device.
// Files that are gone are taken to be as they were.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/source_workload.h"

#include <algorithm>

namespace tw {
namespace {

struct KernelRun {
    Run run;
    WorkloadRecord workload;

    const std::string& task() const { return workload.tasks.tasks.front().id; }
};

/// The latest first.
std::vector<KernelRun> kernelRunsOf(const Study& study) {
    std::vector<KernelRun> found;
    for (const Run& run : latestFirst(study.runs())) {
        if (WorkloadRecord workload = study.workload(run.workload);
            workload.kind == kernelKind && !workload.tasks.tasks.empty()) {
            found.push_back({run, std::move(workload)});
        }
    }
    return found;
}

/// A kernel as its files have it now.
struct Present {
    std::optional<Fingerprint> fingerprint;
    std::shared_ptr<const Space> space;
    KernelSummary summary;
    bool unsound = false;
};

Present presentOf(const WorkloadRecord& latest) {
    const std::filesystem::path file = pathFromText(latest.source);
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
        return {.summary = summaryOf(latest)};
    }
    try {
        const KernelFile kernel = readKernelFile(file);
        return {Fingerprint(kernel), std::make_shared<const Space>(kernel.space), summaryOf(workloadOf(kernel))};
    } catch (const InputError&) {
        return {.unsound = true};
    }
}

void nameHeaders(std::vector<std::string>& changes, const KernelSummary& then, const KernelSummary& now) {
    std::vector<std::string> names;
    for (const auto& [name, hash] : then.headers) {
        if (now.headers.contains(name) && now.headers.at(name) != hash) {
            names.push_back(name);
        }
    }
    if (!names.empty()) {
        std::ranges::replace(changes, std::string(headerChange),
                             concat("the header ", join(names, " and "), " changed"));
    }
}

std::string threadsChange(const RunConditions& earlier, const RunConditions& later) {
    return earlier.threads == later.threads
               ? ""
               : concat("the number of threads changed from ", earlier.threads, " to ", later.threads);
}

bool holds(const Space& space, const Config& config) {
    const std::optional<Point> point = space.pointOf(config);
    return point && space.isValid(*point);
}

} // namespace

ChangesByRun SourceWorkload::changesSinceRuns(const Study& study) const {
    ChangesByRun found;
    const std::vector<KernelRun> runs = kernelRunsOf(study);
    std::map<std::string, Present> presents;
    for (const KernelRun& old : runs) {
        if (!presents.contains(old.task())) {
            presents.emplace(old.task(), presentOf(old.workload));
        }
        const Present& present = presents.at(old.task());
        const RunConditions& then = old.run.conditions;
        const RunConditions& latest =
            std::ranges::find_if(runs, [&](const KernelRun& other) {
                return other.task() == old.task() && other.run.conditions.device == then.device;
            })->run.conditions;
        Fingerprint now(latest.generator);
        if (present.fingerprint) {
            now.update(*present.fingerprint);
        }
        std::vector<std::string> changes = now.changesSince(Fingerprint(then.generator));
        nameHeaders(changes, summaryOf(old.workload), present.summary);
        if (present.unsound) {
            changes.emplace_back("the kernel file or its source changed, and now has a mistake");
        }
        const auto reasonFor = [space = present.space](const Trial& trial) {
            const bool wasValid = !trial.config.empty() && trial.outcome.status != Status::InvalidConfig;
            return space && wasValid && !holds(*space, trial.config) ? "the kernel file now rules out its config" : "";
        };
        found[old.run.id] = {old.task(), join(changes, "; "), threadsChange(then, latest), reasonFor};
    }
    return found;
}

std::string SourceWorkload::staleReason(const RunConditions& earlier, const RunConditions& later) const {
    std::vector<std::string> changes = Fingerprint(later.generator).changesSince(Fingerprint(earlier.generator));
    changes.push_back(threadsChange(earlier, later));
    std::erase(changes, "");
    return join(changes, "; ");
}

std::string SourceWorkload::fingerprint(const Study& study, const WorkloadRecord& workload,
                                        const std::string& tool) const {
    const KernelFile kernel = readKernelFile(pathFromText(workload.source));
    Fingerprint now(kernel);
    now.setCompiler(tool);
    const std::vector<KernelRun> runs = kernelRunsOf(study);
    const std::string task = kernel.task().id;
    const auto alike = std::ranges::find_if(runs, [&](const KernelRun& old) {
        return old.task() == task && now.changesSince(Fingerprint(old.run.conditions.generator)).empty();
    });
    if (alike == runs.end()) {
        return now.text();
    }
    const auto mayStand = [&](const TrialRecord& record) {
        return !record.trial.outcome.ok() || holds(kernel.space, record.trial.config);
    };
    const std::string& generator = alike->run.conditions.generator;
    if (std::ranges::all_of(runs, [&](const KernelRun& old) {
            return old.run.conditions.generator != generator ||
                   std::ranges::all_of(study.history(task, old.run.conditions), mayStand);
        })) {
        return generator;
    }
    now.setSpace(kernel.space);
    return now.text();
}

} // namespace tw
