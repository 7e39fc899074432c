#include "engine/results/charts/mix_chart.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/features.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/plot_frame.h"
#include "ui/precision/mix_selection.h"
#include "ui/precision/mix_tables.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QAction>
#include <QPushButton>

#include <utility>

namespace tw::ui {
namespace {

class MixPlot : public PlotFrame {
public:
    MixPlot(MixSelection* selection, StudyPage* page, QAction* exportMix)
        : PlotFrame("precision", Subtitle::Below), selection_(selection) {
        addChart();
        addControl(makeButton(exportMix, "quiet"));
        connect(plot(), &ChartCanvas::trialClicked, this, [selection, page](std::int64_t mix) {
            if (mix != 0) {
                selection->pick(mix);
                page->showPanel("mixLayers");
            }
        });
        connect(selection, &MixSelection::changed, this, &MixPlot::follow);
        follow();
    }

private:
    void follow() {
        const MixResults* results = selection_->results();
        if (results == nullptr) {
            showEmpty({});
            return;
        }
        showChart(analysis::mixChart(*results));
        plot()->markTrials(selection_->number(), 0);
        const std::optional<std::size_t> position = selection_->position();
        setSubtitle(position ? qtText(results->search.captionOf(*position)) : QString(),
                    qtText(results->chosen ? results->outcome() : results->marginSentence()));
    }

    MixSelection* selection_;
};

} // namespace

void installPrecision(Workbench& bench) {
    StudyController* controller = bench.controller();
    StudyPage* page = bench.page();
    auto* selection = new MixSelection(controller->data(), &bench);
    QAction* exportMix = bench.addCommand(
        {Command::Group::Edit,
         "exportMix",
         "Export This M&ix…",
         {},
         [&bench, selection] { askToExport(bench.controller(), &bench, ExportOf::Winners, selection->number()); },
         [selection] { return selection->number() != 0; }});
    const auto hasMixes = [selection] { return selection->results() != nullptr; };
    page->addPanel({Panel::Place::View, "precision", "Precision",
                    [=] { return new MixPlot(selection, page, exportMix); }, hasMixes});
    page->addPanel(
        {Panel::Place::Table, "mixes", "Mixes", [=] { return makeMixTable(selection, exportMix); }, hasMixes});
    page->addPanel(
        {Panel::Place::Table, "mixLayers", "Mix's layers", [=] { return makeMixLayerTable(selection); }, hasMixes});

    // Until the search ends, the other panels have nothing to show.
    QObject::connect(controller, &StudyController::statusChanged, page, [=, wasSearching = false]() mutable {
        const bool isSearching = hasMixes() && !selection->results()->chosen;
        if (!std::exchange(wasSearching, isSearching) && isSearching) {
            page->showPanel("precision");
            page->showPanel("mixes");
        }
    });
}

} // namespace tw::ui
