#include "engine/actions/runs/run_table.h"

#include "engine/actions/runs/run_changes.h"
#include "engine/base/text.h"
#include "engine/results/overall_gain.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

/// The standings of a study's runs. Runs with equal conditions share theirs.
class RunResults {
public:
    RunResults(const Study& study, const std::vector<Run>& runs) : study_(study), places_(conditionsOf(runs)) {
        for (const Run& run : runs) {
            starts_[run.id] = run.startedAt;
        }
    }

    std::vector<RunRow::Result> of(const Run& run, const std::vector<Task>& tasks) {
        std::vector<RunRow::Result> results;
        for (const Task& task : tasks) {
            const auto place = std::ranges::find(places_, run.conditions) - places_.begin();
            const auto [entry, isNew] = leads_.try_emplace({task.id, place});
            std::vector<Lead>& leads = entry->second;
            if (isNew) {
                leads = study_.standing(task, run.conditions).history();
            }
            const auto last = std::find_if(leads.rbegin(), leads.rend(),
                                           [&](const Lead& lead) { return starts_[lead.run] <= run.startedAt; });
            if (last != leads.rend()) {
                results.push_back({task, *last});
            }
        }
        return results;
    }

private:
    const Study& study_;
    std::vector<RunConditions> places_;
    std::map<std::int64_t, double> starts_;
    std::map<std::pair<std::string, std::ptrdiff_t>, std::vector<Lead>> leads_;
};

std::string briefVerdict(const RunRow::Result& result) {
    const Lead& lead = result.lead;
    const std::string best = unitOf(result.task).measured().score(lead.seconds).text();
    if (!lead.gained()) {
        return concat(best, !lead.verified ? ", unverified" : lead.baseline ? ", no gain found" : "");
    }
    return concat(best, ", ", speedupText(result.task, lead), lead.verified ? "" : ", unverified");
}

std::string briefVerdict(const RunRow& row, const std::vector<Task>& tasks) {
    if (row.results.empty()) {
        return "no result";
    }
    if (tasks.size() == 1) {
        return briefVerdict(row.results.front());
    }
    std::vector<TaskGain> gains;
    bool verified = true;
    for (const auto& [task, lead] : row.results) {
        if (lead.baseline) {
            gains.push_back({task.count, lead.baseline->seconds, lead.seconds});
        }
        verified = verified && lead.verified;
    }
    if (gains.size() < tasks.size()) {
        return concat("results for ", row.results.size(), " of ", tasks.size(), " tasks");
    }
    const bool ofSum = timesAddUp(tasks);
    return concat(fixedText(overallGain(gains, ofSum, otherLayersSecondsOf(row.run)), 2), "x, ",
                  ofSum ? "sum" : "geometric mean", " of ", tasks.size(), " tasks", verified ? "" : ", unverified");
}

} // namespace

std::vector<RunRow> runTable(const Study& study) {
    // Asked first, so that a run which ends meanwhile is not taken for a killed one.
    const bool wasLive = study.isBeingTuned();
    std::vector<Run> runs = study.runs();
    const bool isLive = wasLive || study.isBeingTuned();
    std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.startedAt, run.id); });
    std::map<std::int64_t, RunNote> notes = runNotes(study);
    std::map<std::int64_t, RunCounts> counts = runCounts(study);
    RunResults results(study, runs);

    std::vector<RunRow> rows;
    rows.reserve(runs.size());
    std::optional<RunWithWorkload> before;
    for (const Run& run : runs) {
        RunWithWorkload now{run, study.workload(run.workload)};
        RunRow& row = rows.emplace_back(RunRow{run, notes[run.id], counts[run.id]});
        const bool killed = run.state == RunState::Running && (!isLive || &run != &runs.back());
        row.state = run.conditions.imported() ? "imported" : killed ? "interrupted" : nameOf(run.state);
        row.results = results.of(run, now.workload.tasks.tasks);
        row.verdict = briefVerdict(row, now.workload.tasks.tasks);
        if (!run.conditions.imported()) {
            if (before) {
                row.previous = before->run.id;
                row.changes = changesBetween(*before, now);
            }
            before = std::move(now);
        }
    }
    return rows;
}

std::string changesText(const RunRow& row) {
    std::vector<std::string> parts = row.changes;
    if (row.run.firstRun != row.run.id) {
        parts.push_back(concat("carries on run ", row.run.firstRun));
    }
    return parts.empty() && row.previous != 0 ? "nothing changed" : join(parts, "; ");
}

} // namespace tw
