#include "engine/actions/report/chart_inputs.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/trial_reader.h"
#include "engine/workloads/workload.h"

#include <algorithm>

namespace tw::analysis {
namespace {

std::optional<Task> counterpartOf(const Task& task, std::vector<Task> tasks) {
    if (const auto same = std::ranges::find(tasks, task.id, &Task::id); same != tasks.end()) {
        return *same;
    }
    std::erase_if(tasks, [&](const Task& other) { return other.flop != task.flop; });
    return tasks.size() == 1 ? std::optional(tasks.front()) : std::nullopt;
}

} // namespace

std::vector<Curve> curvesOfStudy(const std::filesystem::path& file, const Task& task, const RunConditions& shown,
                                 const Sieve& sieve) {
    const Study study(file);
    const std::optional<Task> other = counterpartOf(task, study.tasks());
    if (!other) {
        throw InputError("unknown_task", concat("'", file.filename(), "' does not have this task."));
    }
    const std::string name = concat(file.filename(), other->id == task.id ? "" : ", " + other->id);
    TrialReader reader({*other});
    TrialSet set = reader.readSet(study, {}, conditionsOf(study.runs()));
    if (sieve) {
        set.leads = leadsAmong(set, sieve(*other, reader.trials()), study.runs());
    }
    std::vector<Curve> curves = curvesOf(set, study.runs(), Grouping::Studies, shown, name);
    if (curves.empty()) {
        throw InputError("no_result", concat("'", file.filename(), "' has no timed trial of this task",
                                             sieve ? " that the filter shows." : "."));
    }
    for (Curve& curve : curves) {
        for (Curve::Step& step : curve.steps) {
            step.trial = 0;
        }
    }
    return curves;
}

std::optional<double> intensityOf(const Task& task) {
    try {
        return workloadNamed(task.kind).intensityOf(task);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace tw::analysis
