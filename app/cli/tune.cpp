// tune and resume: a session, with its signals printed.
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/progress_line.h"
#include "app/cli/tables.h"
#include "engine/actions/result_rows.h"
#include "engine/base/error.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/study/study.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/session.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workloads/staleness.h"

#include <QEventLoop>
#include <QTimer>

#include <algorithm>
#include <utility>

namespace tw::cli {
namespace {

struct Ending {
    RunSummary summary;
    /// Nothing if the run never started.
    std::optional<RunStart> start;
};

Ending follow(const TuningRequest& request) {
    Ending ending;
    StatusLine line(std::chrono::seconds(5));
    Progress latest;
    const auto showLatest = [&](bool atOnce) {
        const Unit unit = latest.task.empty() ? Unit::seconds() : unitOf(ending.start->tasks.tasks[latest.taskIndex]);
        line.update(progressLine(latest, unit, true), progressLine(latest, unit, false), atOnce);
    };
    QEventLoop loop;
    Session session;
    QObject::connect(&session, &Session::started, [&](const RunStart& start) {
        const std::optional<RunStart> before = std::exchange(ending.start, start);
        if (!before || (before->tasks.tasks.empty() && before->run.conditions.target != start.run.conditions.target)) {
            const RunConditions& conditions = start.run.conditions;
            line.clear();
            printNote(concat("Timing on ", conditions.cpu,
                             conditions.onGpu() || std::ranges::any_of(start.tasks.tasks, &Task::isProgram)
                                 ? ""
                                 : ", with code for " + nameOf(conditions.target),
                             "."));
            showLatest(true);
        }
    });
    QObject::connect(&session, &Session::progressed, [&](const Progress& progress) {
        latest = progress;
        // After the search for precisions, the tuning's first progress comes before its tasks.
        if (ending.start && (latest.task.empty() || !ending.start->tasks.tasks.empty())) {
            showLatest(false);
        }
    });
    QObject::connect(&session, &Session::noticed, [&](const Notice& notice) {
        line.clear();
        (notice.level == Notice::Level::Warning ? printWarning : printNote)(notice.message);
    });
    QObject::connect(&session, &Session::finished, [&](const RunSummary& summary) {
        ending.summary = summary;
        loop.quit();
    });
    QTimer interruptPoll;
    QObject::connect(&interruptPoll, &QTimer::timeout, [&] {
        if (interrupted()) {
            session.stop();
        }
    });
    catchInterrupts();
    interruptPoll.start(50);
    session.start(request);
    loop.exec();
    line.finish();
    return ending;
}

std::string effortText(const RunSummary& summary) {
    const auto trials = static_cast<double>(summary.trials);
    std::vector<std::string> stages;
    for (const char* stage : {"propose", "build", "check", "time", "control", "store", "wait"}) {
        if (const auto found = summary.profile.find(stage); found != summary.profile.end()) {
            stages.push_back(concat(stage, " ", fixedText(1000 * found->second / trials, 1)));
        }
    }
    const auto once = [&](const char* stage) {
        return durationText(summary.profile.contains(stage) ? summary.profile.at(stage) : 0);
    };
    return concat(countText(summary.trials, "trial"), " (", summary.failures, " failed) in ",
                  durationText(summary.elapsedSeconds), ", ", fixedText(trials / summary.elapsedSeconds, 1),
                  " a second.\nMilliseconds a trial: ", join(stages, ", "), ". Once: start ", once("start"),
                  ", verify ", once("verify"),
                  summary.profile.contains("model") ? ", whole model " + once("model") : "", ".\n");
}

/// The command line over the settings file over `base`.
Settings settingsFrom(const Arguments& arguments, const TuningOptions& base, bool isNewRun) {
    Settings settings{{}, base};
    if (arguments.has("--settings")) {
        applySettingsFile(arguments.path("--settings"), settings);
    } else if (const std::filesystem::path own = settingsFileOf({}); isNewRun && !own.empty()) {
        applySettingsFile(own, settings);
    }
    // A budget is taken whole: the file's time would otherwise cut the command line's trials short.
    const Budget fileBudget = std::exchange(settings.budget, {});
    settings = arguments.settings(settings);
    if (settings.budget.empty() && isNewRun) {
        settings.budget = fileBudget;
    }
    return settings;
}

ExitStatus tune(const Arguments& arguments) {
    if (!arguments.has("WORKLOAD") && !arguments.has("--model")) {
        throw InputError("usage", "WORKLOAD is required; see tunewright-cli tune --help.");
    }
    WorkloadRequest workload = arguments.workload();
    if (arguments.has("--model")) {
        workload.source = arguments.text("--model");
    }
    const Settings settings = settingsFrom(arguments, {}, true);
    return runSession({arguments.study(), workload, settings.budget, settings.options}, arguments.json());
}

ExitStatus resume(const Arguments& arguments) {
    const std::filesystem::path study = arguments.study();
    const Settings settings = settingsFrom(arguments, storedOptions(Study(study)), false);
    return runSession({study, std::nullopt, settings.budget, settings.options, arguments.path("--model")},
                      arguments.json());
}

std::vector<Parameter> withTuningParameters(std::vector<Parameter> parameters) {
    parameters.push_back(studyParameter());
    parameters.push_back(
        {"--settings", "FILE", "A TOML file with devices, build functions and defaults for these options"});
    parameters.push_back(
        {"--model", "FILE", "Where the study's model or kernel file has moved to; for tune, the WORKLOAD"});
    for (const Option& option : optionTable()) {
        parameters.push_back(parameterFor(option));
    }
    return parameters;
}

} // namespace

ExitStatus runSession(const TuningRequest& request, bool json) {
    const auto [summary, start] = follow(request);
    if (summary.state == RunState::Failed) {
        printError(json, summary.errorCode, summary.errorMessage);
        return summary.badInput ? BadInput : WorkFailed;
    }
    if (!start) {
        printError(json, "interrupted", "Interrupted before the first trial.");
        return WasInterrupted;
    }
    if (json) {
        const Study study(start->study);
        const Staleness staleness(study);
        print(jsonOf(rowsOf(study.bests(staleness.preferred(study.runs())), &staleness)));
    } else if (!summary.bests.empty()) {
        print(bestTable(summary.bests, start->tasks.tasks, Study(start->study)));
    }
    if (summary.trials > 0) {
        (json ? printAside : print)(effortText(summary));
    }
    if (summary.state == RunState::Stopped) {
        printNote(concat("Interrupted; ",
                         start->tasks.tasks.empty() ? "what was measured is" : "the finished trials are",
                         " kept. To carry on: tunewright-cli resume --study ", shellWord(pathText(request.study))));
        return WasInterrupted;
    }
    return Done;
}

Command tuneCommand() {
    return {"tune", "Search for fast kernels; creates the study or adds a run to it",
            "resnet50.onnx --study resnet.tw --time 2m", withTuningParameters(workloadParameters()), tune};
}

Command resumeCommand() {
    return {"resume", "Finish a study's budget, and any that is added", "--study resnet.tw --time 5m",
            withTuningParameters({}), resume};
}

} // namespace tw::cli
