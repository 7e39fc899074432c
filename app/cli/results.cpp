// The commands that read a study's results: trials, best, failures and rerun.
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/task/error.h"
#include "engine/task/text.h"
#include "engine/tuning/exporting.h"
#include "engine/tuning/live_run.h"
#include "engine/tuning/rerun.h"

#include <algorithm>
#include <charconv>

namespace tw::cli {
namespace {

Status statusFrom(const std::string& name) {
    if (const auto status = statusNamed(name)) {
        return *status;
    }
    std::vector<std::string> names;
    for (const Status status : allStatuses()) {
        names.emplace_back(nameOf(status));
    }
    throw InputError("bad_option", concat("--status is '", name, "'; give one of ", join(names, ", "), "."));
}

ExitStatus listTrials(const Arguments& arguments) {
    TrialFilter filter{.details = arguments.json()};
    if (arguments.has("--status")) {
        filter.status = statusFrom(arguments.text("--status"));
    }
    const Study study(arguments.path("--study"));
    if (arguments.has("--task")) {
        filter.task = arguments.text("--task");
        study.requireTask(*filter.task);
    }
    std::vector<Trial> trials = study.trials(filter); // Before the tasks, so that none of theirs is missing.
    const std::vector<TrialRow> rows = rowsOf(std::move(trials), study.tasks());
    print(arguments.json() ? jsonOf(rows) : rows.empty() ? "No trials.\n" : trialTable(rows));
    return Done;
}

ExitStatus listBests(const Arguments& arguments) {
    const Study study(arguments.path("--study"));
    const std::vector<Best> bests = study.bests();
    if (arguments.json()) {
        print(jsonOf(rowsOf(bests)));
    } else {
        print(bests.empty() ? "No trial has succeeded yet.\n"
                            : bestTable(bests, study.tasks(), otherLayersSecondsOf(study)));
    }
    return Done;
}

std::string failureText(const FailureGroup& group, const Study& study) {
    constexpr std::size_t mostListed = 12;
    std::vector<std::string> ids;
    for (std::size_t index = 0; index < std::min(mostListed, group.trials.size()); ++index) {
        ids.push_back(concat(group.trials[index]));
    }
    return concat(group.trials.size(), " x ", nameOf(group.status), ": ", printable(group.cause),
                  "\n  Trials: ", join(ids, ", "), group.trials.size() > mostListed ? ", ..." : "",
                  "\n  Repeat: ", printable(study.trial(group.trials.front())->command), "\n");
}

ExitStatus listFailures(const Arguments& arguments) {
    const Study study(arguments.path("--study"));
    Json json = Json::array();
    std::vector<std::string> texts;
    for (const FailureGroup& group : study.failures()) {
        json.push_back({{"status", nameOf(group.status)},
                        {"cause", group.cause},
                        {"count", group.trials.size()},
                        {"trials", group.trials}});
        texts.push_back(failureText(group, study));
    }
    print(arguments.json() ? documentOf(json) : texts.empty() ? "No failures.\n" : join(texts, "\n"));
    return Done;
}

std::int64_t trialIdFrom(const std::string& text) {
    std::int64_t id = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw InputError("bad_option", concat("--trial is '", text, "'; give a trial's number."));
    }
    return id;
}

void printRerun(const std::vector<TrialRow>& rows, bool json) {
    const Outcome& outcome = rows.front().trial.outcome;
    if (json) {
        Json row = Json::parse(jsonOf(rows)).front();
        row["phase"] = nameOf(outcome.phase);
        row["log"] = outcome.log;
        print(documentOf(row));
        return;
    }
    print(trialTable(rows));
    if (!outcome.ok()) {
        print(concat("\nFailed in the ", nameOf(outcome.phase), " phase: ", printable(outcome.message), "\n"));
    }
    for (const std::string& line : outcome.log.empty() ? std::vector<std::string>() : split(outcome.log, '\n')) {
        print(printable(line) + "\n");
    }
}

ExitStatus rerun(const Arguments& arguments) {
    const std::int64_t id = trialIdFrom(arguments.text("--trial"));
    const Study study(arguments.path("--study"));
    Settings settings{{}, optionsOfTrial(study, id)};
    arguments.applyTo(settings);

    const std::unique_ptr<Bench> bench = makeLocalBench(1);
    watchForInterrupts(*bench);
    const Rerun result = rerunTrial(study, id, settings.options, *bench);
    for (const std::string& notice : result.notices) {
        printNote(notice);
    }
    printRerun(rowsOf({result.trial}, study.tasks()), arguments.json());
    return result.trial.outcome.ok() ? Done : WorkFailed;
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

Command failuresCommand() {
    return {"failures", "Show failed trials, grouped by cause", "--study resnet.tw", {studyParameter()}, listFailures};
}

Command rerunCommand() {
    return {"rerun",
            "Build, check and time one trial again, without storing it",
            "--study resnet.tw --trial 17 --run-timeout 60s",
            {studyParameter(),
             {"--trial", "ID", "The trial's number", Parameter::Kind::Required},
             {"--build-timeout", "TIME", "In place of the trial's own limit"},
             {"--run-timeout", "TIME", "In place of the trial's own limit"}},
            rerun};
}

} // namespace tw::cli
