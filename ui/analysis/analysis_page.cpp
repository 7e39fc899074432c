#include "ui/analysis/analysis_page.h"

#include "ui/analysis/compare_view.h"
#include "ui/analysis/knob_views.h"
#include "ui/analysis/overlay_view.h"
#include "ui/analysis/parallel_view.h"
#include "ui/analysis/plot_export.h"
#include "ui/analysis/roofline_view.h"
#include "ui/analysis/subject.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

namespace tw::ui {

AnalysisPage::AnalysisPage(StudyController* controller) {
    named(this, "analysisPage", "Analysis");
    auto* subject = new Subject(controller, this);
    auto* knob = new KnobView(subject);
    auto* importance = new ImportanceView(subject, [this, knob](const std::string& name) {
        knob->chooseKnob(name);
        showView(knob);
    });
    comparison_ = new CompareView(subject);
    addView(importance, "Importance", "showImportance", "Which knobs mattered");
    addView(knob, "Knob", "showKnob", "Speed against one knob");
    addView(new ParallelView(subject), "Parallel", "showParallel", "All knobs at once, as parallel coordinates");
    addView(new RooflineView(subject), "Roofline", "showRoofline", "How near each task is to the machine's limits");
    addView(new OverlayView(subject, controller), "Overlay", "showOverlay",
            "Runs, tuners, devices or studies overlaid");
    addView(comparison_, "Compare", "showComparison", "Two trials' configs side by side");
}

void installAnalysis(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addPanel({Panel::Place::View, "analysis", "Analysis", [controller] { return new AnalysisPage(controller); }});
    QObject::connect(controller->selection(), &Selection::comparedTrialChanged, bench.widget(), [&bench, controller] {
        if (controller->selection()->comparedTrial() != Selection::none) {
            static_cast<AnalysisPage*>(bench.showPanel("analysis"))->showComparison();
        }
    });

    const auto hasTrials = [controller] { return !controller->data()->trials().empty(); };
    bench.addCommand({Command::Group::Export, "export", "&Export…", Qt::CTRL | Qt::Key_E,
                      [&bench, controller] { (new ExportDialog(controller, bench.widget()))->open(); }, hasTrials});
    const auto savePlot = [&bench] {
        if (QWidget* plot = visiblePlotIn(bench.widget())) {
            askToSavePlot(plot);
        } else {
            bench.messages()->showNotice("No plot is showing. Bring one to the front, then save it.");
        }
    };
    bench.addCommand(
        {Command::Group::Export, "savePlot", "Save &Plot…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, savePlot, hasTrials});
}

} // namespace tw::ui
