#include "engine/tuning/steering/steering.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/text.h"
#include "engine/study/tuner_lock.h"
#include "engine/trial/choices.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/steering/space_edits.h"
#include "engine/workloads/workload.h"

#include <chrono>
#include <thread>

namespace tw {
namespace {

using Action = Control::Action;

constexpr double answerSeconds = 20;

void rest() {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

Run requireRun(const Study& study) {
    if (std::optional<Run> run = latestOwnRun(study)) {
        return std::move(*run);
    }
    throw InputError("no_run",
                     {"The study '", study.path(), "' has no run of its own; ", Remedy{Remedy::StartRun}, "."});
}

Task taskOf(const Study& study, const Run& run, const std::string& id) {
    const std::vector<Task> tasks = study.workload(run.workload).tasks.tasks;
    return tasks[positionOfTask(tasks, id)];
}

/// Finds what can be found wrong from outside the run, so that each mistake has its own code.
void checkControl(const Study& study, const Control& control) {
    parseControl(wordsOf(control));
    if (!namesTask(control.action)) {
        return;
    }
    taskOf(study, requireRun(study), control.task);
    if (control.action == Action::Pin) {
        withChoices(spaceOfTask(study, control.task), {}, control.value);
    } else if (control.action == Action::Unpin) {
        withoutKnobs(spaceOfTask(study, control.task), {}, control.value);
    } else if (control.action == Action::Try) {
        configToTry(study, control);
    } else if (editsSpace(control.action)) {
        const SteeredTask task = steeredTask(study, control.task);
        editsAfter(control, task.edits, *task.tunable);
    }
}

[[noreturn]] void refuseWithoutRun(const Study& study, LiveRun::State state) {
    const char* remedy = state == LiveRun::State::Dead       ? "its tuner was killed. Resume the study first."
                         : state == LiveRun::State::Starting ? "a run is still starting. Try again in a moment."
                                                             : "tune or resume the study first.";
    throw InputError("no_live_run", concat("No run is live in '", study.path(), "'; ", remedy));
}

[[noreturn]] void refuseSilence(const Study& study) {
    throw WorkError("no_answer", concat("The tuner of '", study.path(), "' has not answered for ", answerSeconds,
                                        " s; if it is suspended, let it continue."));
}

Run awaitLiveRun(const Study& study) {
    Deadline deadline(answerSeconds);
    LiveRun live = liveRunOf(study);
    while (live.state == LiveRun::State::Starting && !deadline.expired()) {
        rest();
        live = liveRunOf(study);
    }
    if (!live.canBeSteered()) {
        refuseWithoutRun(study, live.state);
    }
    if (live.progress.activity == Activity::WaitingForRoom) {
        throw InputError("no_live_run", concat("The run in '", study.path(), "' waits for room on a full disk; free ",
                                               megabytesToGoOn, " MB, or stop it."));
    }
    return *live.run;
}

/// Nothing if the run ended first.
std::optional<std::string> awaitAnswer(const Study& study, const Run& run, std::int64_t control) {
    Deadline deadline(answerSeconds);
    while (true) {
        rest();
        if (const std::optional<std::string> answer = answerTo(study, control)) {
            return answer;
        }
        const LiveRun live = liveRunOf(study);
        const bool ended = !live.canBeSteered() || live.run->id != run.id;
        if ((ended || deadline.expired()) && withdrawControl(study, control)) {
            if (ended) {
                return std::nullopt;
            }
            refuseSilence(study);
        }
    }
}

/// The run may be waiting for room, when it hears only a knock, or be under way, when it reads only the table.
void stopOnFullDisk(const Study& study) {
    std::int64_t told = 0;
    for (Deadline deadline(answerSeconds); study.isBeingTuned(); rest()) {
        TunerLock::knock(study.path());
        if (deadline.expired()) {
            refuseSilence(study);
        }
        const LiveRun live = liveRunOf(study);
        if (live.canBeSteered() && live.progress.activity != Activity::WaitingForRoom && live.run->id != told) {
            try {
                postControl(study, live.run->id, rowOf({Action::Stop}));
                told = live.run->id;
            } catch (const WorkError&) {
                continue; // The run's own next write fails too, and then it waits.
            }
        }
    }
}

} // namespace

void steer(const Study& study, const Control& control) {
    if (control.action == Action::Stop && !hasMegabytesFree(study.path(), megabytesToGoOn) && study.isBeingTuned()) {
        stopOnFullDisk(study);
        return;
    }
    const Run run = awaitLiveRun(study);
    checkControl(study, control);
    const std::optional<std::string> refusal = awaitAnswer(study, run, postControl(study, run.id, rowOf(control)));
    if (!refusal) {
        steer(study, control); // To the run that a saved file has started, if there is one.
    } else if (!refusal->empty()) {
        throw InputError("bad_control", *refusal);
    }
}

SteeredTask steeredTask(const Study& study, const std::string& task) {
    const Run run = requireRun(study);
    SteeredTask steered{openTask(study, run, taskOf(study, run, task))};
    for (const TaskProgress& published : liveRunOf(study).progress.tasks) {
        if (published.id == task) {
            steered.edits = editsThatApply(published.edits, *steered.tunable);
        }
    }
    return steered;
}

Space spaceOfTask(const Study& study, const std::string& task) {
    const SteeredTask steered = steeredTask(study, task);
    return steered.tunable->widenedSpace(steered.edits.added);
}

Config configToTry(const Study& study, const Control& control) {
    const Run run = requireRun(study);
    const std::optional<Best> best = study.best(taskOf(study, run, control.task), run.conditions);
    return editedConfig(spaceOfTask(study, control.task), best ? best->trial.config : Config(), control.value);
}

TuningRequest requestToTry(const Study& study, const Control& control) {
    const Control whole{Action::Try, control.task, textOf(configToTry(study, control))};
    return {.study = study.path(), .controls = {whole}, .triesOnly = true};
}

} // namespace tw
