#include "ui/dialogs/fields.h"
#include "ui/features.h"
#include "ui/session/study_controller.h"
#include "ui/steering/knob_dialog.h"
#include "ui/steering/space_dialog.h"
#include "ui/workbench.h"

#include <QAction>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

using State = RunStatus::State;
using Group = Command::Group;

/// Whether there is a run to steer, or one to carry on from.
bool canTune(const StudyController& controller) {
    const RunStatus status = controller.status();
    return controller.data()->latestRun() && !controller.data()->conditions().imported() &&
           (status.steerable() || !status.busy());
}

/// That of the selected trial, or else the one in view.
int taskInHand(StudyController& controller) {
    const int trial = controller.selection()->trial();
    return trial == Selection::none ? controller.selection()->task() : controller.data()->trials()[trial].task;
}

void askForBudget(Workbench& bench) {
    const std::vector<Run>& runs = bench.controller()->data()->runs();
    const auto first =
        std::ranges::find(runs, bench.controller()->data()->latestRun().value_or(Run()).firstRun, &Run::id);
    auto* field = new BudgetField;
    field->setBudget(first == runs.end() ? Budget() : first->budget);
    auto* dialog =
        new Dialog(&bench, "Tune More", "budgetDialog", "", makeButton("Add to the budget", "add", "primary"));
    dialog->layOut({makeLabel("The search carries on from what it has learnt, for another:"), field}, 12);
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    field->setFocus();
    QObject::connect(dialog->acceptButton(), &QPushButton::clicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::accepted, field,
                     [&bench, field] { bench.controller()->addBudget(field->budget()); });
    dialog->open();
}

/// Asks for one if there is none.
int taskToEdit(Workbench& bench) {
    const int task = taskInHand(*bench.controller());
    if (task == Selection::none) {
        bench.messages()->showNotice("Select a task or a trial first: each task has knobs of its own.");
    }
    return task;
}

void editSpace(Workbench& bench) {
    const StudyData& data = *bench.controller()->data();
    const std::vector<Task>& tasks = data.workload().tasks.tasks;
    // The sizes of a kernel have the same knobs.
    const int task =
        !tasks.empty() && !tasks.front().isOperator() ? data.indexOfTask(tasks.front().id) : taskToEdit(bench);
    if (task != Selection::none) {
        askForSpace(bench, task);
    }
}

void editKnobs(Workbench& bench, KnobPurpose purpose) {
    StudyController* controller = bench.controller();
    const int task = taskToEdit(bench);
    if (task == Selection::none) {
        return;
    }
    const int selected = controller->selection()->trial();
    const int trial = selected == Selection::none ? controller->data()->indexOfBest(task) : selected;
    askForKnobs(controller, purpose, task, trial, &bench);
}

struct TaskSwitch {
    const char* id;
    QString text;
    QKeySequence shortcut;
    bool TaskProgress::* flag;
    Control::Action on;
    Control::Action off;
};

void addTaskSwitch(Workbench& bench, const TaskSwitch& toggle) {
    StudyController* controller = bench.controller();
    const auto task = [controller] {
        const int index = taskInHand(*controller);
        return index == Selection::none ? nullptr : &controller->data()->tasks()[index];
    };
    const auto isOn = [task, flag = toggle.flag] { return task() != nullptr && task()->steering.*flag; };
    QAction* action = bench.addCommand({Group::Steer, toggle.id, toggle.text, toggle.shortcut,
                                        [=] { controller->steer({isOn() ? toggle.off : toggle.on, task()->task.id}); },
                                        [=] {
                                            return controller->status().steerable() &&
                                                   controller->data()->tasks().size() > 1 && task() != nullptr;
                                        }});
    action->setCheckable(true);
    const auto follow = [action, isOn] { action->setChecked(isOn()); };
    QObject::connect(controller, &StudyController::statusChanged, action, follow);
    QObject::connect(controller->selection(), &Selection::filterChanged, action, follow);
    QObject::connect(controller->selection(), &Selection::trialChanged, action, follow);
}

void addRunControls(Workbench& bench) {
    StudyController* controller = bench.controller();
    const auto going = [controller] { return controller->status().steerable(); };
    const auto resumes = [controller] {
        const RunStatus status = controller->status();
        return status.state == State::Paused || status.unfinished() || status.unverified || status.outdated;
    };
    const auto pauseOrResume = [=] { resumes() ? controller->resume() : controller->pause(); };
    QAction* pause = bench.addCommand({Group::Run, "pauseOrResume", "&Pause", Qt::CTRL | Qt::Key_R, pauseOrResume,
                                       [=] { return going() || resumes(); }});
    QObject::connect(controller, &StudyController::statusChanged, pause, [=] {
        const RunStatus status = controller->status();
        setCommandText(pause, status.outdated     ? "Update &Results"
                              : status.unverified ? "Ve&rify"
                              : resumes()         ? "&Resume"
                                                  : "&Pause");
    });
    bench.addCommand(
        {Group::Run, "finishEarly", "&Finish Now and Verify", {}, [=] { controller->finishEarly(); }, going});
    bench.addCommand({Group::Run, "stop", "&Stop", Qt::CTRL | Qt::Key_Period, [=] { controller->stop(); }, going})
        ->setToolTip("Ends the run at once. Every finished trial is kept.");
}

} // namespace

void installRunCommands(Workbench& bench) {
    using enum Control::Action;
    StudyController* controller = bench.controller();
    const auto tunable = [controller] { return canTune(*controller); };
    addRunControls(bench);

    bench
        .addCommand({Group::Budget, "addBudget", "Tune &More…", Qt::CTRL | Qt::Key_B, [&bench] { askForBudget(bench); },
                     tunable})
        ->setToolTip("Adds time or trials to the budget.");
    const auto offerAgain = [&bench, controller] {
        bench.offerRun(qtText(controller->data()->workload().source), qtPath(controller->file()));
    };
    bench.addCommand({Group::Budget, "otherOptions", "Tune with Other &Options…", {}, offerAgain, [=] {
                          return tunable() && !controller->status().attached;
                      }});

    addTaskSwitch(bench, {"favourTask", "Fa&vour This Task", Qt::CTRL | Qt::SHIFT | Qt::Key_U, &TaskProgress::favoured,
                          Favour, Unfavour});
    addTaskSwitch(
        bench, {"skipTask", "S&kip This Task", Qt::CTRL | Qt::SHIFT | Qt::Key_K, &TaskProgress::skipped, Skip, Unskip});
    bench.addCommand({Group::Steer, "tryConfig", "&Try a Config…", Qt::CTRL | Qt::Key_T,
                      [&bench] { editKnobs(bench, KnobPurpose::Try); }, tunable});
    bench.addCommand({Group::Steer, "pinKnobs", "P&in Knobs…", Qt::CTRL | Qt::SHIFT | Qt::Key_T,
                      [&bench] { editKnobs(bench, KnobPurpose::Pin); }, tunable});
    bench.addCommand({Group::Steer, "editSpace", "V&alues and Constraints…", Qt::CTRL | Qt::SHIFT | Qt::Key_X,
                      [&bench] { editSpace(bench); }, tunable});
}

} // namespace tw::ui
