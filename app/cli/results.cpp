// The commands that read a study's results: trials and best.
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/result_rows.h"
#include "engine/actions/trial_query.h"
#include "engine/base/text.h"
#include "engine/study/trial_reader.h"
#include "engine/workloads/staleness.h"

#include <algorithm>
#include <map>
#include <set>

namespace tw::cli {
namespace {

/// Says which of the trials are stale, and why.
std::string staleNotes(const std::vector<Trial>& trials, const Staleness& staleness) {
    std::map<std::string, std::vector<std::int64_t>> byReason;
    for (const Trial& trial : trials) {
        if (const std::string reason = staleness.reasonFor(trial); !reason.empty()) {
            byReason[reason].push_back(trial.id);
        }
    }
    std::string text;
    for (const auto& [reason, ids] : byReason) {
        text += concat("\nStale (", ids.size() == 1 ? "trial " : "trials ", rangesText(ids), "): ", printable(reason),
                       ".\n");
    }
    return text;
}

/// The ids of the trials that the text of a filter keeps, ascending.
std::vector<std::int64_t> trialsWhere(const Study& study, const std::string& text) {
    const std::vector<Task> tasks = study.tasks();
    TrialReader reader(tasks);
    reader.readNews(study);
    const PackedTrials& trials = reader.trials();
    TrialMatcher matcher(queryOf(text, trials), tasks, trials);
    std::vector<std::int64_t> ids;
    for (const TrialEntry& trial : trials.entries) {
        if (matcher.matches(trials, trial)) {
            ids.push_back(trial.id);
        }
    }
    matcher.requireSense();
    return ids;
}

TrialRow withMetrics(TrialRow row) {
    for (const auto& [name, text] : row.trial.outcome.facts) {
        if (const std::optional<double> value = metricFrom(name, text)) {
            row.metrics.emplace_back(name, *value);
        }
    }
    return row;
}

void printTrialRows(const Study& study, TrialFilter filter, const std::function<bool(const Trial&)>& isWanted) {
    std::set<std::int64_t> imported;
    for (const Run& run : study.runs()) {
        if (run.conditions.imported()) {
            imported.insert(run.id);
        }
    }
    filter.details = !imported.empty();
    const RowSource<TrialRow> rows = [&, all = rowsOf(study, filter)](const auto& visit) {
        all([&](const TrialRow& row) {
            if (isWanted(row.trial)) {
                imported.contains(row.trial.run) ? visit(withMetrics(row)) : visit(row);
            }
        });
    };
    writeJson(rows, print);
}

ExitStatus listTrials(const Arguments& arguments) {
    TrialFilter filter{.details = false};
    if (arguments.has("--status")) {
        filter.status = arguments.statuses().back();
    }
    const Study study(arguments.study());
    if (arguments.has("--task")) {
        filter.task = arguments.text("--task");
        study.requireTask(*filter.task);
    }
    const auto kept =
        arguments.has("--where") ? std::optional(trialsWhere(study, arguments.text("--where"))) : std::nullopt;
    const auto isWanted = [&](const Trial& trial) { return !kept || std::ranges::binary_search(*kept, trial.id); };
    if (arguments.json()) {
        printTrialRows(study, filter, isWanted);
        return Done;
    }
    std::vector<Trial> trials;
    study.forEachRecord(filter, [&](const TrialRecord& record) {
        if (isWanted(record.trial)) {
            trials.push_back(record.trial);
        }
    });
    print(trials.empty() ? "No trials.\n" : trialTable(trials, study.tasks()) + staleNotes(trials, Staleness(study)));
    return Done;
}

std::string withoutWinner(const Study& study) {
    return study.trials({.details = false, .limit = 1}).empty()
               ? "No trial has succeeded yet.\n"
               : "No trial has succeeded yet; the failures command says why.\n";
}

ExitStatus listBests(const Arguments& arguments) {
    const Study study(arguments.study());
    const Staleness staleness(study);
    const std::vector<Best> bests = study.bests(staleness.preferred(study.runs()));
    if (arguments.json()) {
        print(jsonOf(rowsOf(bests, &staleness)));
    } else {
        print(bests.empty() ? withoutWinner(study)
                            : bestTable(bests, study.taskList().tasks, study) +
                                  staleNotes(transformed(bests, &Best::trial), staleness));
    }
    std::ranges::for_each(warningsAbout(bests, study.runs()), printWarning);
    return Done;
}

} // namespace

Command trialsCommand() {
    return {"trials",
            "List a study's trials in the order tried",
            "--study resnet.tw --status run_timeout",
            {studyParameter(),
             {"--status", "STATUS", "Only those that ended so, such as ok or crash"},
             {"--task", "ID", "Only those of this task"},
             {"--where", "EXPR", "Only those that pass a filter, such as \"TILE_N >= 32 and status == 'ok'\""}},
            listTrials};
}

Command bestCommand() {
    return {"best", "Show each task's winner and its verdict", "--study resnet.tw", {studyParameter()}, listBests};
}

} // namespace tw::cli
