// Current are the results that agree with the kernel's files as they are now, and with its latest run on their device.
// Files that are gone are taken to be as they were.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/source/wrapper.h"

#include <algorithm>

namespace tw {
namespace {

struct KernelRun {
    Run run;
    WorkloadRecord workload;

    KernelSummary summary;
};

/// The latest first.
std::vector<KernelRun> kernelRunsOf(const Study& study, const std::string& kind) {
    std::vector<KernelRun> found;
    for (const Run& run : latestFirst(study.runs())) {
        if (WorkloadRecord workload = study.workload(run.workload);
            workload.kind == kind && !workload.tasks.tasks.empty()) {
            KernelSummary summary = summaryOf(workload);
            found.push_back({run, std::move(workload), std::move(summary)});
        }
    }
    return found;
}

/// A kernel as its files have it now.
struct Present {
    std::optional<Fingerprint> fingerprint;
    std::shared_ptr<const std::vector<KernelFile>> sizes;
    KernelSummary summary;
    bool unsound = false;
};

Present presentOf(const WorkloadRecord& latest) {
    const std::filesystem::path file = pathFromText(latest.source);
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
        return {.summary = summaryOf(latest)};
    }
    try {
        const auto sizes = std::make_shared<const std::vector<KernelFile>>(readKernelSizes(file));
        return {Fingerprint(*sizes), sizes, summaryOf(workloadOf(*sizes))};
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

/// Whether the kernel's files still allow the trial's config at its size. `then` is of the trial's run.
bool holds(const std::vector<KernelFile>& sizes, const Trial& trial, const KernelSummary& then) {
    const auto own = std::ranges::find(sizes, trial.task, [](const KernelFile& one) { return one.task().id; });
    const KernelFile& kernel = own == sizes.end() ? sizes.front() : *own;
    const auto allows = [&](const Space& space) {
        const std::optional<Point> point = space.pointOf(trial.config);
        return point && space.isValid(*point);
    };
    Config steeredTo = trial.config;
    std::erase_if(steeredTo, [&](const auto& setting) {
        const auto written = then.values.find(setting.first);
        return written == then.values.end() || std::ranges::count(written->second, textOf(setting.second)) > 0;
    });
    try {
        return steeredTo.empty() ? allows(kernel.space) : allows(kernel.widenedSpace(steeredTo));
    } catch (const InputError&) {
        return false;
    }
}

/// Of every compiler that some config has.
std::string compilersPart(const KernelFile& kernel, const ToolIdentities& tools) {
    const auto knob = std::ranges::find(kernel.space.knobs, KnobKind::Compiler,
                                        [&](const Knob& one) { return kernel.knobKinds.at(one.name); });
    if (knob == kernel.space.knobs.end()) {
        return tools.builder(compilerOf(kernel, {}));
    }
    return join(knob->values, " and ",
                [&](const KnobValue& value) { return tools.builder(compilerOf(kernel, {{knob->name, value}})); });
}

} // namespace

ChangesByRun SourceWorkload::changesSinceRuns(const Study& study) const {
    ChangesByRun found;
    const std::vector<KernelRun> runs = kernelRunsOf(study, name());
    std::map<std::string, Present> presents;
    for (const KernelRun& old : runs) {
        if (!presents.contains(old.summary.id)) {
            presents.emplace(old.summary.id, presentOf(old.workload));
        }
        const Present& present = presents.at(old.summary.id);
        const RunConditions& then = old.run.conditions;
        const RunConditions& latest =
            std::ranges::find_if(runs, [&](const KernelRun& other) {
                return other.summary.id == old.summary.id && other.run.conditions.device == then.device;
            })->run.conditions;
        Fingerprint now(latest.generator);
        if (present.fingerprint) {
            now.update(*present.fingerprint);
        }
        std::vector<std::string> changes = now.changesSince(Fingerprint(then.generator));
        nameHeaders(changes, old.summary, present.summary);
        if (present.unsound) {
            changes.emplace_back("the kernel file or its source changed, and now has a mistake");
        }
        const auto reasonFor = [sizes = present.sizes,
                                summary = KernelSummary{.values = old.summary.values}](const Trial& trial) {
            const bool wasValid = !trial.config.empty() && trial.outcome.status != Status::InvalidConfig;
            return sizes && wasValid && !holds(*sizes, trial, summary) ? "the kernel file now rules out its config"
                                                                       : "";
        };
        found[old.run.id] = {old.summary.id, join(changes, "; "), threadsChange(then, latest), reasonFor};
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
                                        const ToolIdentities& tools) const {
    const std::vector<KernelFile> sizes = readKernelSizes(pathFromText(workload.source));
    const KernelFile& kernel = sizes.front();
    Fingerprint now(sizes);
    requireOwnKind(kernel);
    if (!kernel.program) {
        now.setTools(kernel.gpu ? tools.gpuCompiler : compilersPart(kernel, tools), tools.workerSetup);
    }
    const std::vector<KernelRun> runs = kernelRunsOf(study, name());
    const auto alike = std::ranges::find_if(runs, [&](const KernelRun& old) {
        return old.summary.id == kernel.id() && now.changesSince(Fingerprint(old.run.conditions.generator)).empty();
    });
    if (alike == runs.end()) {
        return now.text();
    }
    const auto mayStand = [&](const TrialRecord& record) {
        const auto own = std::ranges::find(runs, record.trial.run, [](const KernelRun& one) { return one.run.id; });
        return !record.trial.outcome.ok() || holds(sizes, record.trial, (own == runs.end() ? alike : own)->summary);
    };
    const std::string& generator = alike->run.conditions.generator;
    std::vector<RunConditions> places = conditionsOf(transformed(runs, &KernelRun::run));
    std::erase_if(places, [&](const RunConditions& conditions) { return conditions.generator != generator; });
    if (std::ranges::all_of(places, [&](const RunConditions& conditions) {
            return std::ranges::all_of(sizes, [&](const KernelFile& one) {
                return std::ranges::all_of(study.history(one.task().id, conditions), mayStand);
            });
        })) {
        return generator;
    }
    now.setSpace(kernel);
    return now.text();
}

} // namespace tw
