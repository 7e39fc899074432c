#include "ui/analysis/analysis_page.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/evaluation/evaluation_page.h"
#include "ui/panels/inspector.h"
#include "ui/panels/study_panels.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {
namespace {

void installInspector(Workbench& bench) {
    bench.addPanel({Panel::Place::RightDock, "inspector", "Inspector",
                    [controller = bench.controller()] { return new Inspector(controller); }});
}

void installAnalysis(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addPanel({Panel::Place::View, "analysis", "Analysis", [=] { return new AnalysisPage(controller); }});
    bench.addPanel({Panel::Place::View, "evaluation", "Whole model", [=] { return new EvaluationPage(controller); },
                    [=] { return controller->data()->workload().kind == "model"; }});
}

void installExport(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addCommand({Command::Group::Export, "export", "&Export…", Qt::CTRL | Qt::Key_E,
                      [&bench, controller] { (new ExportDialog(controller, bench.widget()))->open(); },
                      [controller] { return !controller->data()->trials().empty(); }});
}

} // namespace

void installFeatures(Workbench& bench) {
    installStudyPanels(bench);

    installInspector(bench);

    installAnalysis(bench);
    installExport(bench);
}

} // namespace tw::ui
