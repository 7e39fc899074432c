#include "engine/actions/result_rows.h"

#include "engine/base/text.h"
#include "engine/study/trial_scan.h"

namespace tw {

std::vector<TrialRow> rowsOf(const std::vector<Trial>& trials, const std::vector<Task>& tasks) {
    auto flops = flopsOf(tasks);
    return transformed(trials, [&](const Trial& trial) { return TrialRow{trial, flops[trial.task]}; });
}

std::vector<BestRow> rowsOf(const std::vector<Best>& bests, const Staleness* staleness) {
    return transformed(bests, [&](const Best& best) {
        const auto error = best.lead().verified ? std::optional(best.lead().error) : std::nullopt;
        const std::string stale = staleness != nullptr ? staleness->reasonFor(best.trial) : "";
        return BestRow{TrialRow{best.trial, best.task.flop, stale}, best.task.spec, best.lead().speedup(), error,
                       verdictText(best)};
    });
}

RowSource<TrialRow> rowsOf(const Study& study, const TrialFilter& filter) {
    const std::int64_t last = lastTrialId(study); // Before the tasks and the runs, so that none of theirs is missing.
    return [&study, filter, last, flops = flopsOf(study.tasks()),
            staleness = Staleness(study)](const auto& visit) mutable {
        study.forEachRecord(filter, [&](const TrialRecord& record) {
            if (const Trial& trial = record.trial; trial.id <= last) {
                visit(TrialRow{trial, flops[trial.task], staleness.reasonFor(trial)});
            }
        });
    };
}

} // namespace tw
