#include "engine/actions/result_rows.h"

#include "engine/base/text.h"
#include "engine/study/trial_scan.h"
#include <algorithm>

namespace tw {

std::vector<TrialRow> rowsOf(const std::vector<Trial>& trials, const std::vector<Task>& tasks) {
    auto byId = tasksById(tasks);
    return transformed(trials, [&](const Trial& trial) { return rowOf(trial, byId[trial.task]); });
}

std::vector<BestRow> rowsOf(const std::vector<Best>& bests, const Staleness* staleness) {
    return transformed(bests, [&](const Best& best) {
        const auto error = best.lead().verified ? std::optional(best.lead().error) : std::nullopt;
        const std::string stale = staleness != nullptr ? staleness->reasonFor(best.trial) : "";
        return BestRow{rowOf(best.trial, best.task, stale), best.task.spec, best.lead().speedup(), error,
                       verdictText(best)};
    });
}

RowSource<TrialRow> rowsOf(const Study& study, TrialFilter filter) {
    const std::int64_t last = lastTrialId(study); // Before the tasks and the runs, so that none of theirs is missing.
    const std::vector<Task> tasks = study.tasks();
    filter.details =
        filter.details || std::ranges::any_of(tasks, [](const Task& task) { return task.reportedUnit.has_value(); });
    return [&study, filter, last, byId = tasksById(tasks), staleness = Staleness(study)](const auto& visit) mutable {
        study.forEachRecord(filter, [&](const TrialRecord& record) {
            if (const Trial& trial = record.trial; trial.id <= last) {
                visit(rowOf(trial, byId[trial.task], staleness.reasonFor(trial)));
            }
        });
    };
}

} // namespace tw
