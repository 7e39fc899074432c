// control: steers the run that is live in a study, or says how it stands.
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/platform/clock.h"
#include "engine/base/text.h"
#include "engine/interchange/trial_table.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/steering/progress_json.h"
#include "engine/tuning/steering/space_edits.h"
#include "engine/tuning/steering/steering.h"

#include <QThread>

namespace tw::cli {
namespace {

using Action = Control::Action;

std::string headlineOf(const LiveRun& live) {
    if (!live.run || live.state == LiveRun::State::Starting) {
        return live.state == LiveRun::State::Starting ? "A run is starting." : "The study has no run of its own.";
    }
    const std::string run = concat("Run ", live.run->id);
    switch (live.state) {
    case LiveRun::State::Live:
        return live.progress.activity == Activity::WaitingForRoom
                   ? concat(run, " waits for room on a full disk.")
                   : concat(run, " is live: ", nameOf(live.progress.activity), ".");
    case LiveRun::State::Silent:
        return concat(run, " is live, but its tuner has gone silent; it may be suspended.");
    case LiveRun::State::Dead:
        return concat(run, " was killed; resume the study to carry on.");
    default:
        return concat("No run is live. ", run, " has ", nameOf(live.run->state), ".");
    }
}

std::string progressText(const LiveRun& live) {
    const Progress& progress = live.progress;
    std::string text = concat(countText(progress.trials, "trial"), ", ", progress.failures, " failed, in ",
                              durationText(progress.elapsedSeconds));
    if (live.canBeSteered()) {
        text += concat("; ", fixedText(progress.trialsPerSecond, 1), " a second");
        text += progress.secondsLeft ? concat("; ", durationText(*progress.secondsLeft), " left") : "";
    }
    text += ".\n";
    if (progress.tasks.size() > 1 && progress.estimatedSeconds) {
        text += concat("Estimated total: ", durationText(*progress.estimatedSeconds), ".\n");
    }
    if (progress.peak) {
        text += concat("Measured peak: ", fixedText(progress.peak->gflops, 1), " GFLOPS, ",
                       fixedText(progress.peak->gigabytesPerSecond, 1), " GB/s from memory.\n");
    }
    return text;
}

std::string taskTable(const Progress& progress, const std::vector<Task>& tasks) {
    auto byId = tasksById(tasks);
    Table table({"Task", ">Baseline", ">Best", "State", "Pinned", "Searched"});
    for (const TaskProgress& task : progress.tasks) {
        const char* state = task.skipped ? "skipped" : task.favoured ? "favoured" : task.open ? "open" : "done";
        const Unit unit = unitOf(byId[task.id]);
        table.add({task.id, measuredText(unit, task.baselineSeconds), measuredText(unit, task.bestSeconds), state,
                   textOf(task.pins), textOf(task.edits)});
    }
    return table.text();
}

std::string workerTable(const Progress& progress) {
    Table table({"Worker", ">Jobs", "Doing", "Task"});
    for (const WorkerProgress& worker : progress.workers) {
        table.add({worker.name, concat(worker.jobsDone), worker.work, worker.task});
    }
    return table.text();
}

Json statusJson(const LiveRun& live) {
    return {{"state", nameOf(live.state)},
            {"run", live.run ? Json(live.run->id) : Json()},
            {"run_state", live.run ? Json(nameOf(live.run->state)) : Json()},
            {"progress",
             live.progress.tasks.empty() && live.progress.stage.empty() ? Json() : Json::parse(jsonOf(live.progress))}};
}

std::string statusText(const LiveRun& live, const Study& study) {
    return concat(
        headlineOf(live), "\n",
        live.progress.tasks.empty() ? "" : concat(progressText(live), "\n", taskTable(live.progress, study.tasks())),
        !live.progress.stage.empty() ? "Choosing precisions: " + printableLines(live.progress.stage)
        : live.canBeSteered()        ? "\n" + workerTable(live.progress)
                                     : "",
        live.canBeSteered() && !live.progress.output.empty()
            ? "\nOutput:\n" + printableLines(live.progress.output, "  ")
            : "");
}

/// A script may go on at once to use the quiet machine, or to resume the study.
LiveRun awaitEffect(const Study& study, Action action) {
    Deadline deadline(15);
    while (true) {
        LiveRun live = liveRunOf(study);
        const bool isPaused = live.progress.activity == Activity::Paused;
        const bool pending = action == Action::Stop       ? study.isBeingTuned()
                             : action == Action::Pause    ? live.canBeSteered() && !isPaused
                             : action == Action::Continue ? live.canBeSteered() && isPaused
                                                          : false;
        if (!pending || deadline.expired()) {
            return live;
        }
        QThread::msleep(25);
    }
}

std::string answerText(const Control& control, const LiveRun& live) {
    const bool isPaused = live.progress.activity == Activity::Paused;
    switch (control.action) {
    case Action::Pause:
        return isPaused || !live.canBeSteered() ? headlineOf(live) : "The run will pause after the trial in hand.";
    case Action::Continue:
        return headlineOf(live);
    case Action::Stop:
        // A full disk may have kept the run from recording how it ended.
        return live.run && live.state != LiveRun::State::Starting && !live.canBeSteered() &&
                       live.run->state != RunState::Finished
                   ? concat("No run is live. Run ", live.run->id, " has stopped.")
                   : headlineOf(live);
    case Action::Finish:
        return "The search ends; its finalists are being retimed.";
    case Action::Try:
        return concat("The config will be tried ", isPaused ? "when the run continues" : "next",
                      "; the trials command will show it.");
    default:
        return printable(concat("The run has taken: ", join(wordsOf(control), " ")));
    }
}

ExitStatus tryWithoutRun(const Arguments& arguments, const Control& control) {
    TuningRequest request = requestToTry(Study(arguments.study()), control);
    request.options = storedOptions(Study(arguments.study()));
    request.options->settingsFile = arguments.path("--settings");
    return runSession(request, arguments.json());
}

/// A live run notices the file's change by itself.
ExitStatus saveEdits(const Arguments& arguments, const std::string& id, const std::optional<Control>& control) {
    if (control && (!editsSpace(control->action) || control->action == Action::Unconstrain)) {
        throw InputError("bad_option", "--save goes with exclude, keep, include and constrain; leave it out.");
    }
    const Study study(arguments.study());
    const SteeredTask task = steeredTask(study, id);
    const SpaceEdits edits = control ? editsAfter(*control, {}, *task.tunable) : task.edits;
    const std::filesystem::path file = task.tunable->save(edits);
    Json answer = statusJson(liveRunOf(study));
    answer["saved"] = pathText(file);
    arguments.answer(answer, printable(edits == SpaceEdits() ? concat(file, " has all that the run was told.")
                                                             : concat(file, " is now ", textOf(edits), ".")) +
                                 "\n");
    return Done;
}

ExitStatus control(const Arguments& arguments) {
    const std::vector<std::string> words = arguments.all("ACTION");
    if (words == std::vector<std::string>{"status"}) {
        const Study study(arguments.study());
        const LiveRun live = liveRunOf(study);
        arguments.answer(statusJson(live), statusText(live, study));
        return Done;
    }
    if (words.size() == 2 && words.front() == "save") {
        return saveEdits(arguments, words.back(), std::nullopt);
    }
    const Control control = parseControl(words);
    if (arguments.has("--save")) {
        return saveEdits(arguments, control.task, control);
    }
    if (control.action == Action::Try && !Study(arguments.study()).isBeingTuned()) {
        return tryWithoutRun(arguments, control);
    }
    const Study study(arguments.study());
    steer(study, control);
    const LiveRun live = awaitEffect(study, control.action);
    arguments.answer(statusJson(live), answerText(control, live) + "\n");
    return Done;
}

} // namespace

Command controlCommand() {
    return {"control",
            "Steer the run that is live in a study, or see how it stands",
            "--study resnet.tw pin TASK unroll=4",
            {{"ACTION", "",
              "status | pause | continue | stop | finish | add trials=N|trials-per-task=N|time=TIME | "
              "skip|unskip|favour|unfavour TASK | "
              "pin|try|exclude|keep|include TASK KNOB=VALUE... | unpin TASK [KNOB...] | "
              "constrain|unconstrain TASK EXPRESSION | save TASK",
              Parameter::Kind::Repeated},
             studyParameter(),
             {"--save", "", "Make the change in the kernel file, whether or not a run is live", Parameter::Kind::Flag},
             {"--settings", "FILE", "The file with the devices and build functions, to try a config with no run live"}},
            control};
}

} // namespace tw::cli
