// The commands that read a study's results: trials and best.
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/result_rows.h"
#include "engine/base/text.h"
#include "engine/workloads/staleness.h"

#include <map>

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
    if (arguments.json()) {
        writeJson(rowsOf(study, filter), print);
        return Done;
    }
    std::vector<Trial> trials;
    study.forEachRecord(filter, [&](const TrialRecord& record) { trials.push_back(record.trial); });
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
                            : bestTable(bests, study.tasks(), study.runs()) +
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
             {"--task", "ID", "Only those of this task"}},
            listTrials};
}

Command bestCommand() {
    return {"best", "Show each task's winner and its verdict", "--study resnet.tw", {studyParameter()}, listBests};
}

} // namespace tw::cli
