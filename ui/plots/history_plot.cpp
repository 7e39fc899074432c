#include "ui/plots/history_plot.h"

#include "ui/analysis/plot_export.h"
#include "ui/common/widgets.h"
#include "ui/models/workload_models.h"
#include "ui/plots/history_canvas.h"
#include "ui/plots/legend.h"
#include "ui/plots/scatter.h"

namespace tw::ui {
namespace {

Legend::Key markKey(const QString& text, Mark mark, const QString& help = {}) {
    return {text, [mark](QPainter& painter) { Scatter::drawMark(painter, mark); }, help};
}

} // namespace

HistoryPlot::HistoryPlot(const StudyData* data, Selection* selection)
    : data_(data), selection_(selection), canvas_(new HistoryCanvas(&history_, data, selection)), legend_(new Legend),
      title_(new ElidedLabel), subtitle_(new ElidedLabel("muted")), xTitle_(makeLabel({}, "muted")),
      byTime_(makeButton("By time", "byTime", "quiet")), logScale_(makeButton("Log scale", "logScale", "quiet")) {
    setRole(this, "sheet");
    setFocusProxy(canvas_);
    offerPlotExport(this, "history");
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(0, 0, 14, 0);
    footer->addWidget(legend_, 1);
    footer->addWidget(xTitle_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 4, 8, 4);
    layout->setSpacing(2);
    layout->addLayout(buildHeader());
    layout->addWidget(canvas_, 1);
    layout->addLayout(footer);

    connect(canvas_, &QCustomPlot::afterReplot, this, &HistoryPlot::drawn);
    connect(data, &StudyData::wasReset, this, &HistoryPlot::restart);
    connect(data, &StudyData::changed, this, [this, peak = canvas_->peak()]() mutable {
        const bool newPeak = std::exchange(peak, canvas_->peak()) != canvas_->peak();
        if (history_.extend(*data_, *selection_) || newPeak) {
            canvas_->refresh();
        }
        describe();
    });
    connect(selection, &Selection::filterChanged, this, &HistoryPlot::refilter);
    restart();
}

QLayout* HistoryPlot::buildHeader() {
    emphasise(title_, 1);
    QPushButton* resetZoom = makeButton("Reset zoom", "resetZoom", "quiet");
    resetZoom->hide();
    connect(resetZoom, &QPushButton::clicked, canvas_, &HistoryCanvas::resetZoom);
    connect(canvas_, &HistoryCanvas::zoomChanged, resetZoom, &QWidget::setVisible);
    byTime_->setCheckable(true);
    connect(byTime_, &QPushButton::clicked, this, &HistoryPlot::restart);
    logScale_->setCheckable(true);
    connect(logScale_, &QPushButton::clicked, this, [this](bool logarithmic) {
        logarithmic_ = logarithmic;
        canvas_->resetAxes(logarithmic);
    });

    auto* header = new QGridLayout;
    header->setVerticalSpacing(0);
    header->addWidget(title_, 0, 0);
    header->addWidget(resetZoom, 0, 1);
    header->addWidget(byTime_, 0, 2);
    header->addWidget(logScale_, 0, 3);
    header->addWidget(subtitle_, 1, 0, 1, 4);
    header->setColumnStretch(0, 1);
    return header;
}

void HistoryPlot::restart() {
    if (data_->trials().empty()) {
        byTime_->setChecked(false);
    }
    task_ = selection_->task();
    history_ = History(*data_, *selection_, byTime_->isChecked());
    logScale_->setChecked(logarithmic_.value_or(history_.showsTime));
    canvas_->resetAxes(logScale_->isChecked());
    describe();
}

void HistoryPlot::refilter() {
    if (task_ != selection_->task()) {
        restart();
        return;
    }
    history_ = History(*data_, *selection_, history_.byTime);
    canvas_->refresh();
    describe();
}

void HistoryPlot::describe() {
    QString subtitle = "The lines are for all tasks as one: an estimate from the sum of their times.";
    if (task_ == Selection::none) {
        title_->setText("All tasks");
    } else {
        const TaskEntry& task = data_->tasks()[task_];
        title_->setText(task.name.title + " · " + task.name.detail);
        // An imported task's title is its spec already.
        subtitle = data_->tasks().size() > 1        ? verdictOf(task) + " · " + useOf(task)
                   : data_->conditions().imported() ? verdictOf(task)
                                                    : shortSpecOf(task.task);
    }
    const Selection::Filter& filter = selection_->filter();
    subtitle_->setText(filter == Selection::Filter{.task = filter.task} ? subtitle
                                                                        : "Filtered: " + selection_->filterText());
    const bool hasTimes = !data_->trials().empty() && data_->trials().back().elapsed > 0;
    byTime_->setVisible(hasTimes);
    xTitle_->setText(history_.byTime            ? "Time spent tuning"
                     : task_ == Selection::none ? "Trials"
                                                : "Trials of the task");
    fillLegend();
}

void HistoryPlot::fillLegend() {
    QList keys{
        markKey("Trial", Mark::Direct),
        Legend::line("Best so far", HistoryCanvas::bestPen,
                     "The leader, as timed in turn with its rivals. A mark above it was lucky once, or ties with it.")};
    if (!history_.winners.empty()) {
        keys << Legend::Key{"Winner", Scatter::drawStar, "What an export would hold now."};
    }
    if (history_.baseline) {
        keys << Legend::line("Baseline", HistoryCanvas::baselinePen);
    }
    if (const auto peak = canvas_->peak()) {
        keys << Legend::line("Peak " + roundedText(*peak) + " GFLOPS", HistoryCanvas::peakPen,
                             "The most that this device was measured to do, with these threads.");
    }
    if (history_.hasShortcut) {
        keys << markKey("Fewer multiplies", Mark::Shortcut, shortcutNote());
    }
    legend_->setKeys(keys);
}

QWidget* HistoryPlot::canvas() const {
    return canvas_;
}

std::optional<QPointF> HistoryPlot::pixelOfTrial(int trial) const {
    return canvas_->pixelOfTrial(trial);
}

} // namespace tw::ui
