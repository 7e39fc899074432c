#include "engine/tuning/run_steering.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/choices.h"

#include <algorithm>

namespace tw {
namespace {

using Action = Control::Action;

void addBudget(RunContext& context, const Budget& added) {
    RunPlan plan = context.plan;
    if (context.controls.finishEarly) {
        // What was given up stays so.
        plan.searches = false;
        plan.next = {};
    }
    const bool atOnce = addToPlan(plan, added);
    validate(plan.budget);
    validate(plan.next);
    if (context.deadline && atOnce) {
        *context.deadline += added.seconds.value_or(0);
    }
    if (const std::optional<double> left = context.secondsLeft(); left && atOnce) {
        context.expectEndIn(*left + added.seconds.value_or(0));
    }
    context.plan = plan;
    context.run.budget = plan.budget;
    context.study.updateRun(context.run);
    context.controls.finishEarly = false;
    context.inform(atOnce ? "The budget was raised." : "The added budget will be spent after this run.");
}

void pin(RunContext& context, TaskSearch& task, const Config& pins) {
    task.pin(pins);
    context.inform(pins.empty() ? concat("No knob of ", task.task().id, " is pinned now.")
                                : concat("Searching ", task.task().id, " with ", textOf(pins), " pinned."));
}

void tryByHand(RunContext& context, TaskSearch& task, const std::string& text) {
    const std::optional<Best> best = context.study.best(task.task(), context.run.conditions);
    task.wanted.push_back(editedConfig(task.space(), best ? best->trial.config : Config(), text));
    context.plan.mayOverrun = true;
    context.deadline.reset();
    if (context.controls.paused) {
        context.inform("The config will be tried when the run continues.");
    }
}

void steerTask(RunContext& context, TaskSearch& task, const Control& control) {
    if (control.action == Action::Pin) {
        pin(context, task, withChoices(task.space(), task.pins(), control.value));
    } else if (control.action == Action::Unpin) {
        pin(context, task, withoutKnobs(task.space(), task.pins(), control.value));
    } else if (control.action == Action::Try) {
        tryByHand(context, task, control.value);
    } else if (control.action == Action::Skip || control.action == Action::Unskip) {
        task.skipped = control.action == Action::Skip;
        task.favoured = task.favoured && !task.skipped;
        context.inform(concat(task.skipped ? "Skipping " : "No longer skipping ", task.task().id, "."));
    } else {
        task.favoured = control.action == Action::Favour;
        task.skipped = task.skipped && !task.favoured;
        context.inform(concat(task.favoured ? "Favouring " : "No longer favouring ", task.task().id, "."));
    }
    task.steered = task.steered || control.action != Action::Try;
}

} // namespace

void takeControl(RunContext& context, const Control& control) {
    switch (control.action) {
    case Action::Pause:
    case Action::Continue:
        context.controls.paused = control.action == Action::Pause;
        return;
    case Action::Stop:
        context.controls.stop = true;
        return;
    case Action::Finish:
        context.controls.finishEarly = true;
        context.controls.paused = false;
        return;
    case Action::AddBudget:
        addBudget(context, control.budget);
        break;
    default:
        steerTask(context, context.tasks[positionOfTask(context.workloadTasks, control.task)], control);
    }
    context.steered = true;
}

void carryOnSteering(RunContext& context, const Progress& earlier) {
    for (TaskSearch& task : context.tasks) {
        const auto before = std::ranges::find(earlier.tasks, task.task().id, &TaskProgress::id);
        if (before == earlier.tasks.end()) {
            continue;
        }
        if (before->skipped || before->favoured) {
            takeControl(context, {before->skipped ? Action::Skip : Action::Favour, before->id});
        }
        try {
            if (!before->pins.empty()) {
                takeControl(context, {Action::Pin, before->id, textOf(before->pins)});
            }
        } catch (const InputError& error) {
            context.warn(concat("The pins of ", before->id, " no longer hold: ", error.what()));
        }
    }
}

} // namespace tw
