#include "ui/plots/estimate_plot.h"

#include "ui/analysis/plot_export.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/plots/history_canvas.h"
#include "ui/plots/legend.h"
#include "ui/plots/share_bars.h"
#include "ui/plots/tickers.h"

#include <algorithm>

namespace tw::ui {

EstimatePlot::EstimatePlot(const StudyData* data, Selection* selection)
    : data_(data), canvas_(new Canvas("estimateCanvas", "Estimated time of the workload")),
      baseline_(canvas_->addGraph()), estimate_(canvas_->addGraph()), title_(new ElidedLabel),
      subtitle_(new ElidedLabel("muted")), bars_(new ShareBars(data, selection)) {
    setRole(this, "sheet");
    offerPlotExport(this, "estimate");
    emphasise(title_, 1);
    title_->setObjectName("estimate");
    subtitle_->setToolTip(plainToolTip(estimateNote()));
    setQuantity(canvas_->xAxis, Quantity::Duration);
    setQuantity(canvas_->yAxis, Quantity::Time);
    canvas_->axisRect()->setMinimumMargins({0, 8, 14, 0});
    canvas_->xAxis->setPadding(0);
    canvas_->setMinimumHeight(60);
    for (QCPGraph* line : {baseline_, estimate_}) {
        line->setLineStyle(QCPGraph::lsStepLeft);
        line->setAntialiased(false);
    }
    auto* legend = new Legend;
    legend->setKeys({Legend::line("With the best kernels so far", HistoryCanvas::bestPen),
                     Legend::line("With the baselines", HistoryCanvas::baselinePen)});
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(0, 0, 14, 6);
    footer->addWidget(legend, 1);
    footer->addWidget(makeLabel("Time spent tuning", "muted"));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 7, 8, 8);
    layout->setSpacing(2);
    layout->addWidget(title_);
    layout->addWidget(subtitle_);
    layout->addWidget(canvas_, 1);
    layout->addLayout(footer);
    layout->addWidget(bars_);
    connect(data, &StudyData::changed, this, &EstimatePlot::refresh);
    connect(canvas_, &Canvas::colorsChanged, this, &EstimatePlot::refresh);
}

void EstimatePlot::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    refresh();
}

void EstimatePlot::refresh() {
    if (!isVisible()) {
        return;
    }
    const StudyData::Total& total = data_->total();
    title_->setText(total.seconds ? "Estimated time of one pass: " + timeText(*total.seconds) : "Estimated time");
    subtitle_->setText(total.otherLayersSeconds > 0
                           ? "The sum of the tasks, and about " + timeText(total.otherLayersSeconds) +
                                 " for the layers that are not tuned."
                           : "The sum of the tasks. Layers that are not tuned are left out.");
    canvas_->setEmptyText(total.seconds ? QString()
                                        : QString("The estimate appears once every task has a result: %1 of %2 do.")
                                              .arg(total.tasksWithResult)
                                              .arg(data_->tasks().size()));
    canvas_->yAxis->setTickLabels(total.seconds.has_value());
    fillLines();
    canvas_->redraw();
    bars_->update();
}

void EstimatePlot::fillLines() {
    const StudyData::Total& total = data_->total();
    estimate_->setPen(HistoryCanvas::bestPen());
    baseline_->setPen(HistoryCanvas::baselinePen());
    estimate_->data()->clear();
    baseline_->data()->clear();
    if (!total.seconds || data_->trials().empty()) {
        return;
    }
    const double end = std::max<double>(data_->trials().back().elapsed, 1);
    for (const EstimateStep& step : estimateHistoryOf(data_->shares(), total.otherLayersSeconds)) {
        estimate_->addData(data_->trials()[std::max(data_->indexUpTo(step.afterTrial), 0)].elapsed, step.seconds);
    }
    estimate_->addData(end, *total.seconds);
    if (total.baselineSeconds) {
        baseline_->addData({0.0, end}, {*total.baselineSeconds, *total.baselineSeconds});
    }
    canvas_->xAxis->setRange(-0.02 * end, 1.02 * end);
    bool found = false;
    QCPRange range = estimate_->getValueRange(found);
    range.expand(total.baselineSeconds.value_or(range.upper));
    // At least a tenth of the whole is in view, so that noise does not look like a gain.
    const double margin = std::max(0.12 * range.size(), (0.1 * range.upper - range.size()) / 2);
    canvas_->yAxis->setRange(std::max(range.lower - margin, 0.0), range.upper + margin);
}

} // namespace tw::ui
