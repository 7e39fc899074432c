#include "ui/analysis/runs.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/features.h"
#include "ui/plots/plot_export.h"
#include "ui/plots/view_stack.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QPushButton>

namespace tw::ui {

ViewStack* makeAnalysisPage(StudyController* controller) {
    auto* page = named(new ViewStack, "analysisPage", "Analysis");
    auto* subject = new Subject(controller, page);
    addKnobViews(page, subject);
    page->addView(makeHeatMapView(subject), "Heat map", "showHeatMap",
                  "The best result for each pair of two knobs' values");
    page->addView(makeParallelView(subject), "Parallel", "showParallel", "All knobs at once, as parallel coordinates");
    page->addView(makeRooflineView(subject), "Roofline", "showRoofline",
                  "How near each task is to the machine's limits");
    page->addView(makeOverlayView(subject, controller), "Overlay", "showOverlay",
                  "Runs, tuners, devices or studies overlaid");
    page->addView(makeCompareView(subject, controller), "Compare", "showComparison",
                  "Two trials side by side, and timed against each other");
    const auto offerRoofline = [page, data = controller->data()] {
        auto* roofline = page->findChild<QPushButton*>("showRoofline");
        roofline->setVisible(!data->isOfProgram());
        if (data->isOfProgram() && roofline->isChecked()) {
            page->findChild<QPushButton*>("showImportance")->click();
        }
    };
    offerRoofline();
    QObject::connect(controller->data(), &StudyData::changed, page, offerRoofline);
    return page;
}

void installAnalysis(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.page()->addPanel(
        {Panel::Place::View, "analysis", "Analysis", [controller] { return makeAnalysisPage(controller); }});
    bench.page()->addPanel({Panel::Place::Table, "runs", "Runs", [&bench] { return makeRunsPanel(bench); }});
    QObject::connect(controller->selection(), &Selection::comparedTrialChanged, &bench, [&bench, controller] {
        if (controller->selection()->comparedTrial() != Selection::none) {
            auto* page = static_cast<ViewStack*>(bench.page()->showPanel("analysis"));
            page->showView(page->findChild<QWidget*>("comparison"));
        }
    });

    const auto hasTrials = [controller] { return !controller->data()->trials().empty(); };
    bench.addCommand({Command::Group::Export, "export", "&Export…", Qt::CTRL | Qt::Key_E,
                      [&bench, controller] { askToExport(controller, &bench); }, hasTrials});
    const auto savePlot = [&bench] {
        if (QWidget* plot = visiblePlotIn(&bench)) {
            askToSavePlot(plot);
        } else {
            bench.messages()->showNotice("No plot is showing. Bring one to the front, then save it.");
        }
    };
    bench.addCommand(
        {Command::Group::Export, "savePlot", "Save &Plot…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, savePlot, hasTrials});
}

} // namespace tw::ui
