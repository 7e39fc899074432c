#include "engine/workloads/source/staleness.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/source/fingerprint.h"

#include <algorithm>
#include <set>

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
    if (std::ranges::count(study.tasks(), kernelKind, &Task::kind) == 0) {
        return found;
    }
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

std::string bothOf(const std::string& one, const std::string& other) {
    return concat(one, one.empty() || other.empty() ? "" : "; ", other);
}

bool holds(const Space& space, const Config& config) {
    const std::optional<Point> point = space.pointOf(config);
    return point && space.isValid(*point);
}

} // namespace

Staleness::Staleness(const Study& study) {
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
        verdicts_[old.run.id] = {old.task(), std::move(changes), threadsChange(then, latest), present.space};
    }
}

std::string Staleness::reasonAtItsThreads(const Trial& trial) const {
    const auto found = verdicts_.find(trial.run);
    if (found == verdicts_.end()) {
        return "";
    }
    const Verdict& verdict = found->second;
    const bool ruledOut = verdict.changes.empty() && verdict.space && !trial.config.empty() &&
                          trial.outcome.status != Status::InvalidConfig && !holds(*verdict.space, trial.config);
    return ruledOut ? "the kernel file now rules out its config" : join(verdict.changes, "; ");
}

std::string Staleness::reasonFor(const Trial& trial) const {
    const auto found = verdicts_.find(trial.run);
    return found == verdicts_.end() ? "" : bothOf(reasonAtItsThreads(trial), found->second.threads);
}

std::vector<RunConditions> Staleness::preferred(const std::vector<Run>& runs) const {
    std::set<std::string> current;
    for (const auto& [run, verdict] : verdicts_) {
        if (verdict.changes.empty()) {
            current.insert(verdict.task);
        }
    }
    std::vector<Run> ordered;
    std::vector<Run> superseded;
    for (const Run& run : latestFirst(runs)) {
        const auto found = verdicts_.find(run.id);
        const bool stale = found != verdicts_.end() && !found->second.changes.empty();
        (stale && current.contains(found->second.task) ? superseded : ordered).push_back(run);
    }
    ordered.insert(ordered.end(), superseded.begin(), superseded.end());
    return conditionsOf(ordered);
}

std::vector<RunConditions> preferredConditions(const Study& study) {
    return Staleness(study).preferred(study.runs());
}

std::string staleReason(const RunConditions& earlier, const RunConditions& later) {
    return bothOf(join(Fingerprint(later.generator).changesSince(Fingerprint(earlier.generator)), "; "),
                  threadsChange(earlier, later));
}

std::string kernelGenerator(const Study& study, const KernelFile& kernel, const std::string& compiler) {
    Fingerprint now(kernel);
    now.setCompiler(compiler);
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
