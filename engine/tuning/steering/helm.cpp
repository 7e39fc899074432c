#include "engine/tuning/steering/helm.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/choices.h"
#include "engine/tuning/steering/space_edits.h"

#include <algorithm>

namespace tw {

using Action = Control::Action;

bool Helm::take(const Control& control) {
    switch (control.action) {
    case Action::Pause:
    case Action::Continue:
        controls_.paused = control.action == Action::Pause;
        return false;
    case Action::Stop:
        controls_.stop = true;
        return false;
    case Action::Finish:
        plan_.endsEarly = true;
        plan_.next = {};
        controls_.paused = false;
        return false;
    case Action::AddBudget:
        addBudget(control.budget);
        break;
    default:
        TaskRuns& tasks = planner_.tasks();
        steer(tasks[positionOfTask(tasks.front().jobs.terms().workload.tasks.tasks, control.task)], control);
    }
    planner_.reconsider();
    return true;
}

void Helm::addBudget(const Budget& added) {
    RunPlan plan = plan_;
    const bool atOnce = addToPlan(plan, added);
    validate(plan.budget);
    validate(plan.next);
    plan_ = plan;
    notices_.inform(atOnce ? "The budget was raised." : "The added budget will be spent after this run.");
}

void Helm::edit(TaskRun& task, const SpaceEdits& edits) {
    const Candidate* leader = task.contest.board.leader();
    task.proposer.steer(task.proposer.pins(), edits, leader == nullptr ? Config() : leader->config);
    task.forgetFailures();
    planner_.reconsider(&task);
    notices_.inform({"Searching ", task.task.id, " ", edits == SpaceEdits() ? "as at first" : textOf(edits), "."});
    if (leader != nullptr && !leader->baseline && !task.proposer.allows(leader->config)) {
        notices_.warn({"Trial ", leader->trial, " still leads, though the search now leaves out its config.",
                       task.task.isOperator() ? "" : " Save the change to the kernel file to rule it out."});
    }
}

void Helm::steer(TaskRun& task, const Control& control) {
    if (editsSpace(control.action)) {
        edit(task, editsAfter(control, task.proposer.edits(), task.jobs.tunable()));
        return;
    }
    const std::string& id = task.task.id;
    Proposer& proposer = task.proposer;
    const Candidate* leader = task.contest.board.leader();
    const Config best = leader == nullptr ? Config() : leader->config;
    if (control.action == Action::Try) {
        task.wanted.push_back(editedConfig(proposer.space(), best, control.value));
        plan_.mayOverrun = true;
        if (controls_.paused) {
            notices_.inform("The config will be tried when the run continues.");
        }
        return;
    }
    if (control.action == Action::Pin || control.action == Action::Unpin) {
        const auto change = control.action == Action::Pin ? withChoices : withoutKnobs;
        proposer.steer(change(proposer.space(), proposer.pins(), control.value), proposer.edits(), best);
        task.forgetFailures();
        notices_.inform(proposer.pins().empty()
                            ? concat("No knob of ", id, " is pinned now.")
                            : concat("Searching ", id, " with ", textOf(proposer.pins()), " pinned."));
    } else if (control.action == Action::Skip || control.action == Action::Unskip) {
        task.skipped = control.action == Action::Skip;
        task.favoured = task.favoured && !task.skipped;
        notices_.inform({task.skipped ? "Skipping " : "No longer skipping ", id, "."});
    } else {
        task.favoured = control.action == Action::Favour;
        task.skipped = task.skipped && !task.favoured;
        notices_.inform({task.favoured ? "Favouring " : "No longer favouring ", id, "."});
    }
    planner_.reconsider(&task);
}

void Helm::keepEdits(const Progress& earlier) {
    for (TaskRun& task : planner_.tasks()) {
        const auto before = std::ranges::find(earlier.tasks, task.task.id, &TaskProgress::id);
        if (before == earlier.tasks.end() || before->edits == SpaceEdits()) {
            continue;
        }
        try {
            if (const SpaceEdits edits = editsThatApply(before->edits, task.jobs.tunable()); edits != SpaceEdits()) {
                edit(task, edits);
            }
        } catch (const InputError& error) {
            notices_.warn(
                {"The search of ", before->id, " can no longer be ", textOf(before->edits), ": ", error.message()});
        }
    }
}

void Helm::carryOn(const Progress& earlier) {
    for (TaskRun& task : planner_.tasks()) {
        const auto before = std::ranges::find(earlier.tasks, task.task.id, &TaskProgress::id);
        if (before == earlier.tasks.end()) {
            continue;
        }
        if (before->skipped || before->favoured) {
            steer(task, {before->skipped ? Action::Skip : Action::Favour});
        }
        try {
            if (!before->pins.empty()) {
                steer(task, {.action = Action::Pin, .value = textOf(before->pins)});
            }
        } catch (const InputError& error) {
            notices_.warn({"The pins of ", before->id, " no longer hold: ", error.message()});
        }
    }
}

} // namespace tw
