#include "engine/actions/result_rows.h"

#include "engine/study/trial_scan.h"
#include "engine/workloads/source/staleness.h"

#include <map>

namespace tw {
namespace {

std::map<std::string, std::optional<std::int64_t>> flopsOf(const std::vector<Task>& tasks) {
    std::map<std::string, std::optional<std::int64_t>> flops;
    for (const Task& task : tasks) {
        flops[task.id] = task.flop;
    }
    return flops;
}

} // namespace

std::vector<TrialRow> rowsOf(std::vector<Trial> trials, const std::vector<Task>& tasks) {
    auto flops = flopsOf(tasks);
    std::vector<TrialRow> rows;
    rows.reserve(trials.size());
    for (Trial& trial : trials) {
        const std::optional<std::int64_t> flop = flops[trial.task];
        rows.push_back({std::move(trial), flop});
    }
    return rows;
}

std::vector<BestRow> rowsOf(const std::vector<Best>& bests) {
    std::vector<BestRow> rows;
    rows.reserve(bests.size());
    for (const Best& best : bests) {
        const auto error = best.lead().verified ? std::optional(best.lead().error) : std::nullopt;
        rows.push_back({{best.trial, best.task.flop}, best.task.spec, best.lead().speedup(), error, verdictText(best)});
    }
    return rows;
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

void markStale(std::vector<BestRow>& rows, const Study& study) {
    const Staleness staleness(study);
    for (BestRow& best : rows) {
        best.row.stale = staleness.reasonFor(best.row.trial);
    }
}

} // namespace tw
