#include "ui/common/table.h"
#include "ui/features.h"
#include "ui/models/all_tasks.h"
#include "ui/panels/panels.h"
#include "ui/panels/trial_panel.h"
#include "ui/panels/workload_panel.h"
#include "ui/plots/estimate_plot.h"
#include "ui/plots/history_plot.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QAction>
#include <QHeaderView>

namespace tw::ui {
namespace {

using Place = Panel::Place;

void addSelectionCommands(Workbench& bench, TrialPanel* trials) {
    constexpr auto group = Command::Group::Edit;
    const StudyData* data = bench.controller()->data();
    Selection* selection = bench.controller()->selection();
    const auto focusFilter = [&bench, trials] {
        bench.page()->showPanel("trials");
        trials->focusFilter();
    };
    bench.addCommand(
        {group, "find", "&Filter Trials", QKeySequence::Find, focusFilter, [data] { return !data->tasks().empty(); }});
    bench.addCommand({group, "clearFilter", "C&lear the Filter", Qt::CTRL | Qt::SHIFT | Qt::Key_F,
                      [selection] { selection->setFilter({}); },
                      [selection] { return selection->filter() != Selection::Filter(); }});

    const auto best = [data, selection] { return data->indexOfBest(selection->task()); };
    bench.addCommand({group, "selectBest", "Select the &Best Trial", Qt::CTRL | Qt::SHIFT | Qt::Key_B,
                      [=] { selection->revealTrial(best()); }, [best] { return best() != Selection::none; }});
    bench
        .addCommand({group, "markForComparing", "&Mark for Comparing", Qt::CTRL | Qt::Key_D,
                     [selection] { selection->compareWith(selection->trial()); },
                     [selection] { return selection->trial() != selection->comparedTrial(); }})
        ->setToolTip("The trial that you select next is held against this one.");
}

} // namespace

void installStudyPanels(Workbench& bench) {
    const StudyData* data = bench.controller()->data();
    Selection* selection = bench.controller()->selection();
    const auto measuredHere = [data] { return !data->conditions().imported(); };

    auto* workload = new WorkloadPanel(data, selection);
    workload->table()->offerActions({bench.command("favourTask"), bench.command("skipTask"), bench.command("tryConfig"),
                                     bench.command("pinKnobs"), bench.command("editSpace")});
    bench.page()->addPanel({Place::LeftDock, "workload", "Workload", [workload] { return workload; }});
    bench.page()->addPanel({Place::View, "history", "History", [=] { return new HistoryPlot(data, selection); }});
    bench.page()->addPanel({Place::View, "estimate", "Total time", [=] { return makeEstimatePlot(data, selection); },
                            [=] { return data->tasks().size() > 1 && timesAddUp(*data); }});

    auto* trials = new TrialPanel(data, selection);
    trials->table()->verticalHeader()->setMinimumSectionSize(1);
    trials->table()->verticalHeader()->setDefaultSectionSize(trials->fontMetrics().height() + 6);
    addSelectionCommands(bench, trials);
    trials->table()->offerActions({bench.command("exportTrial"), bench.command("copyFlags"), bench.command("copyJson"),
                                   bench.command("copyCMake"), bench.command("copyCommands"),
                                   bench.command("markForComparing"), bench.command("tryConfig"),
                                   bench.command("pinKnobs"), bench.command("editSpace")});
    bench.page()->addPanel({Place::Table, "trials", "Trials", [trials] { return trials; }});
    bench.page()->addPanel(
        {Place::Table, "workers", "Workers", [data] { return makeWorkerPanel(data); }, measuredHere});
    bench.page()->addPanel({Place::Table, "output", "Output", [data] { return makeOutputPanel(data); },
                            [data] { return data->isOfProgram(); }});
}

} // namespace tw::ui
