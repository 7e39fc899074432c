// rerun: builds, checks and times stored trials again.
#include "engine/actions/inspect/rerun.h"
#include "app/cli/tables.h"
#include "app/cli/trial_report.h"
#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/results/causes.h"

#include <algorithm>
#include <set>

namespace tw::cli {
namespace {

Cause causeOf(const Study& study, std::int64_t id) {
    const bool passed = StoredTrial(study, id).trial.outcome.ok();
    for (Cause& cause : study.failures()) {
        if (std::ranges::binary_search(cause.trials, id)) {
            return std::move(cause);
        }
    }
    throw InputError("no_group", concat("Trial ", id, passed ? " did not fail" : " has been tried again since",
                                        ", so it is in no group; the failures command lists them."));
}

std::string fateLine(const Rerun& rerun) {
    const Trial& trial = rerun.trial;
    const std::string how = trial.seconds                          ? concat(": ", resultText(rerun), ".")
                            : fateOf(rerun) == Fate::FailsAsBefore ? "."
                                                                   : ": " + printable(trial.outcome.message);
    return concat("Trial ", trial.id, " ", fateText(rerun), how, "\n");
}

void printReruns(const std::vector<Rerun>& reruns, const Study& study, bool asGroup, bool json) {
    Json rows = Json::array();
    std::vector<Trial> trials;
    std::vector<std::int64_t> stored;
    for (const Rerun& rerun : reruns) {
        Json& row = rows.emplace_back(detailedJsonOf(rerun.trial, study));
        row["previous_status"] = nameOf(rerun.before.status);
        row["fate"] = nameOf(fateOf(rerun));
        row["stored_as"] = orNull(rerun.storedAs);
        trials.push_back(rerun.trial);
        if (rerun.storedAs) {
            stored.push_back(*rerun.storedAs);
        }
    }
    if (json) {
        print(documentOf(asGroup ? rows : rows.front()));
        return;
    }
    print(trialTable(trials, study.tasks()));
    print(asGroup ? concat("\n", join(reruns, "", fateLine), "\n", summaryOf(reruns), "\n")
                  : outcomeReport(trials.front().outcome));
    if (!stored.empty()) {
        print(concat("Stored as ", stored.size() == 1 ? "trial " : "trials ", rangesText(stored), ".\n"));
    }
}

ExitStatus rerunSanitized(const Arguments& arguments) {
    for (const char* other : {"--group", "--store", "--build-timeout", "--run-timeout"}) {
        if (arguments.has(other)) {
            throw InputError("bad_option",
                             concat("--sanitize looks into one trial, and stores nothing; drop ", other, "."));
        }
    }
    const SanitizerReport report =
        sanitizeTrial(Study(arguments.study()), arguments.trial(), {arguments.path("--settings"), interruptWatcher()});
    if (!report.stack.caveat.empty()) {
        printNote(report.stack.caveat);
    }
    Json json = jsonOfStack(arguments.trial(), report.stack);
    json.update({{"found_error", report.foundError}, {"summary", report.summary}, {"report", report.text}});
    const std::string_view whole = trimmed(report.text);
    arguments.answer(json, concat(printable(report.summary), "\n", stackReport(report.stack),
                                  whole.empty() ? "" : "\nReport:\n" + printableLines(whole, "  ")));
    return report.foundError ? WorkFailed : Done;
}

ExitStatus rerun(const Arguments& arguments) {
    if (arguments.has("--sanitize")) {
        return rerunSanitized(arguments);
    }
    const std::int64_t id = arguments.trial();
    const Study study(arguments.study());
    const std::optional<Cause> group = arguments.has("--group") ? std::optional(causeOf(study, id)) : std::nullopt;
    const bool lengthens = group && isTimeout(group->status) &&
                           !arguments.has(group->status == Status::BuildTimeout ? "--build-timeout" : "--run-timeout");
    if (lengthens) {
        printNote(concat("The limit is now ", durationText(longerLimitFor(*group)), "."));
    }
    const auto adjust = [&](TuningOptions& options) {
        options = arguments.settings({{}, options}).options;
        options.settingsFile = arguments.path("--settings");
        if (lengthens) {
            setLimit(options, group->status, longerLimitFor(*group));
        }
    };
    std::set<std::string> told;
    const std::vector<Rerun> reruns = rerunTrials(
        {study.path(), group ? group->trials : std::vector{id}, adjust, arguments.has("--store"), interruptWatcher()},
        [&](const Rerun& each) {
            for (const std::string& notice : each.notices) {
                if (told.insert(notice).second) {
                    printNote(notice);
                }
            }
            if (group && !arguments.json()) {
                printAside(concat("Trial ", each.trial.id, ": ", nameOf(each.trial.outcome.status), "\n"));
            }
        });
    printReruns(reruns, study, group.has_value(), arguments.json());
    return std::ranges::any_of(reruns, [](const Rerun& each) { return each.trial.outcome.ok(); }) ? Done : WorkFailed;
}

} // namespace

Command rerunCommand() {
    return {"rerun",
            "Build, check and time a trial again, or all that failed like it",
            "--study resnet.tw --trial 17 --group --run-timeout 60s",
            {studyParameter(),
             trialParameter(),
             {"--group", "", "Every trial with the same cause; a limit that they ran into is quadrupled",
              Parameter::Kind::Flag},
             {"--store", "", "Let the new result of a timeout take its place in the study", Parameter::Kind::Flag},
             {"--sanitize", "", "Run it under AddressSanitizer instead, and show the report", Parameter::Kind::Flag},
             {"--build-timeout", "TIME", "In place of the trial's own limit"},
             {"--run-timeout", "TIME", "In place of the trial's own limit"},
             settingsParameter()},
            rerun};
}

} // namespace tw::cli
