#include "ui/steering/run_commands.h"

#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/menus.h"
#include "ui/session/study_controller.h"

#include <QAction>

#include <algorithm>

namespace tw::ui {
namespace {

using State = RunStatus::State;
using Group = Command::Group;

void askForBudget(Workbench& bench) {
    const std::vector<Run>& runs = bench.controller()->data()->runs();
    const auto first = std::ranges::find(runs, runs.back().firstRun, &Run::id);
    auto* dialog = new BudgetDialog(first == runs.end() ? Budget() : first->budget, bench.widget());
    QObject::connect(dialog, &QDialog::accepted, bench.widget(), [&bench, dialog] {
        bench.messages()->hide();
        bench.controller()->addBudget(dialog->budget());
    });
    dialog->open();
}

} // namespace

void installRunCommands(Workbench& bench) {
    StudyController* controller = bench.controller();
    const auto state = [controller] { return controller->status().state; };
    const auto going = [state] { return state() == State::Running || state() == State::Paused; };
    const auto resumes = [=] { return state() == State::Paused || controller->status().unfinished(); };
    const auto hasRun = [=] { return !controller->data()->runs().empty() && state() != State::Elsewhere; };

    QAction* pause = bench.addCommand({Group::Run, "pauseOrResume", "&Pause", Qt::CTRL | Qt::Key_R,
                                       [&bench, controller, resumes] {
                                           if (resumes()) {
                                               bench.messages()->hide();
                                               controller->resume();
                                           } else {
                                               controller->pause();
                                           }
                                       },
                                       [=] { return going() || resumes(); }});
    QObject::connect(controller, &StudyController::statusChanged, pause,
                     [=] { setCommandText(pause, resumes() ? "&Resume" : "&Pause"); });
    bench.addCommand(
        {Group::Run, "finishEarly", "&Finish Now and Verify", {}, [=] { controller->finishEarly(); }, going});
    bench.addCommand({Group::Run, "stop", "&Stop", Qt::CTRL | Qt::Key_Period, [=] { controller->stop(); }, going})
        ->setToolTip("Ends the run at once. Every finished trial is kept.");
    bench
        .addCommand({Group::Budget, "addBudget", "Tune &More…", Qt::CTRL | Qt::Key_B, [&bench] { askForBudget(bench); },
                     [=] { return hasRun() && state() != State::Stopping; }})
        ->setToolTip("Adds time or trials to the budget.");
    bench.addCommand({Group::Budget,
                      "otherOptions",
                      "Tune with Other &Options…",
                      {},
                      [&bench, controller] {
                          bench.offerRun(qtText(controller->data()->workload().source), qtPath(controller->file()));
                      },
                      hasRun});
}

} // namespace tw::ui
