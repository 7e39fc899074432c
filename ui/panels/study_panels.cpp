#include "ui/panels/study_panels.h"

#include "ui/panels/trial_panel.h"
#include "ui/panels/workload_panel.h"
#include "ui/plots/history_plot.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {

void installStudyPanels(Workbench& bench) {
    StudyController* controller = bench.controller();
    const StudyData* data = controller->data();
    Selection* selection = controller->selection();
    bench.addPanel(
        {Panel::Place::LeftDock, "workload", "Workload", [=] { return new WorkloadPanel(data, selection); }});
    bench.addPanel({Panel::Place::View, "history", "History", [=] { return new HistoryPlot(data, selection); }});

    auto* trials = new TrialPanel(data, selection);
    bench.addPanel({Panel::Place::Table, "trials", "Trials", [trials] { return trials; }});
    bench.addCommand({Command::Group::Edit, "find", "&Filter Trials", QKeySequence::Find,
                      [&bench, trials] {
                          bench.showPanel("trials");
                          trials->focusFilter();
                      },
                      [controller] { return !controller->file().empty(); }});
}

} // namespace tw::ui
