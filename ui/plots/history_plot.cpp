#include "ui/plots/history_plot.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/workload_models.h"
#include "ui/plots/scatter.h"

namespace tw::ui {
namespace {

constexpr int stripHeight = 20;

QPen bestPen() {
    return {colors().accent, 2};
}

QPen baselinePen() {
    return {colors().text, 1, Qt::DashLine};
}

QPixmap lineKey(const QPen& pen, qreal pixelRatio) {
    QPixmap pixmap(QSize(17, 12) * pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setPen(pen);
    painter.drawLine(0, 6, 17, 6);
    return pixmap;
}

/// Trials have whole numbers, however far one zooms in.
class WholeTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override { return pickClosest(range.size() / 6, steps()); }

private:
    static QVector<double> steps() {
        QVector<double> steps;
        for (std::int64_t power = 1; power <= 100'000'000; power *= 10) {
            const auto step = static_cast<double>(power);
            steps << step << 2 * step << 5 * step;
        }
        return steps;
    }
};

} // namespace

HistoryPlot::HistoryPlot(const StudyData* data, Selection* selection) : data_(data), selection_(selection) {
    setRole(this, "sheet");
    buildCanvas();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 8, 6);
    layout->setSpacing(2);
    layout->addLayout(buildHeader());
    layout->addWidget(canvas_, 1);
    layout->addLayout(buildLegend());

    connect(data, &StudyData::wasReset, this, [this] {
        setZoomed(false);
        restart();
    });
    connect(data, &StudyData::changed, this, [this] {
        if (history_.extend(*data_, *selection_)) {
            redraw();
        }
        describe();
    });
    connect(selection, &Selection::filterChanged, this, &HistoryPlot::restart);
    connect(selection, &Selection::trialChanged, this, &HistoryPlot::redraw);
    applyColors();
    restart();
}

void HistoryPlot::buildCanvas() {
    canvas_ = named(new QCustomPlot, "historyCanvas", "GFLOPS by trial");
    canvas_->setAccessibleDescription("The table below lists the same trials.");
    canvas_->setMinimumHeight(140);
    canvas_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    canvas_->installEventFilter(this);
    connect(canvas_, &QCustomPlot::afterReplot, this, &HistoryPlot::drawn);

    strip_ = new QCPAxisRect(canvas_);
    canvas_->plotLayout()->addElement(1, 0, strip_);
    canvas_->plotLayout()->setRowSpacing(0);
    strip_->setLayer("background");
    strip_->setMinimumSize(0, stripHeight);
    strip_->setMaximumSize(QWIDGETSIZE_MAX, stripHeight);
    strip_->setRangeDrag({});
    strip_->setRangeZoom({});
    strip_->setMinimumMargins({0, 0, 14, 0});
    canvas_->axisRect()->setMinimumMargins({0, 10, 14, 6});
    auto* margins = new QCPMarginGroup(canvas_);
    for (QCPAxisRect* area : canvas_->axisRects()) {
        area->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
        for (QCPAxis* axis : area->axes()) {
            axis->setTickLabelFont(font());
            axis->setLabelFont(font());
            axis->setSubTicks(false);
            axis->setTickLength(0);
            axis->setBasePen(Qt::NoPen);
            axis->setTickPen(Qt::NoPen);
            axis->grid()->setVisible(axis == canvas_->yAxis);
        }
    }
    canvas_->xAxis->setVisible(false);
    canvas_->yAxis->setLabel("GFLOPS");
    canvas_->yAxis->setLabelPadding(8);

    QCPAxis* trials = strip_->axis(QCPAxis::atBottom);
    trials->setTicker(QSharedPointer<WholeTicker>::create());
    trials->setNumberFormat("f");
    trials->setNumberPrecision(0);
    trials->setLabelPadding(2);
    trials->setPadding(0);
    connect(canvas_->xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), trials,
            qOverload<const QCPRange&>(&QCPAxis::setRange));
    const auto stripTicker = QSharedPointer<QCPAxisTickerText>::create();
    stripTicker->addTick(0, "Failed");
    strip_->axis(QCPAxis::atLeft)->setTicker(stripTicker);
    strip_->axis(QCPAxis::atLeft)->setRange(-1, 1);

    results_ = new Scatter(canvas_->axisRect(), &history_.results);
    failures_ = new Scatter(strip_, &history_.failures);
    baseLine_ = canvas_->addGraph();
    bestLine_ = canvas_->addGraph();
    for (QCPGraph* line : {baseLine_, bestLine_}) {
        line->setLineStyle(QCPGraph::lsStepLeft);
        line->setAntialiased(false);
    }
    emptyText_ = new QCPItemText(canvas_);
    emptyText_->position->setType(QCPItemPosition::ptAxisRectRatio);
    emptyText_->position->setCoords(0.5, 0.5);
    emptyText_->setFont(font());
    emptyText_->setPadding({8, 4, 8, 4});
}

QLayout* HistoryPlot::buildHeader() {
    title_ = new ElidedLabel;
    emphasise(title_, 1);
    subtitle_ = new ElidedLabel("muted");
    resetZoom_ = makeButton("Reset zoom", "resetZoom", "quiet");
    resetZoom_->hide();
    connect(resetZoom_, &QPushButton::clicked, this, [this] {
        setZoomed(false);
        redraw();
    });
    logScale_ = makeButton("Log scale", "logScale", "quiet");
    logScale_->setCheckable(true);
    connect(logScale_, &QPushButton::toggled, this, [this](bool logarithmic) {
        const auto logTicker = QSharedPointer<QCPAxisTickerLog>::create();
        logTicker->setLogBase(2);
        canvas_->yAxis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
        canvas_->yAxis->setTicker(logarithmic ? logTicker.staticCast<QCPAxisTicker>()
                                              : QSharedPointer<QCPAxisTicker>::create());
        setZoomed(false);
        redraw();
    });

    auto* header = new QGridLayout;
    header->setVerticalSpacing(0);
    header->addWidget(title_, 0, 0);
    header->addWidget(resetZoom_, 0, 1);
    header->addWidget(logScale_, 0, 2);
    header->addWidget(subtitle_, 1, 0, 1, 3);
    header->setColumnStretch(0, 1);
    return header;
}

QLayout* HistoryPlot::buildLegend() {
    auto* legend = new QHBoxLayout;
    legend->setSpacing(4);
    const auto addKey = [legend](const QString& text) {
        QLabel* key = makeLabel();
        legend->addWidget(key);
        legend->addWidget(makeLabel(text, "muted"));
        legend->addSpacing(8);
        return key;
    };
    trialKey_ = addKey("Trial");
    bestKey_ = addKey("Best so far");
    baselineKey_ = addKey("Baseline");
    shortcutKey_ = makeLabel();
    shortcutText_ = new ElidedLabel("muted");
    shortcutText_->setText("Winograd or Strassen, counted as direct");
    shortcutText_->setToolTip(plainToolTip(shortcutNote()));
    legend->addWidget(shortcutKey_);
    legend->addWidget(shortcutText_, 1);
    legend->addStretch();
    return legend;
}

void HistoryPlot::applyColors() {
    canvas_->setBackground(QBrush(colors().surface));
    strip_->setBackground(QBrush(colors().window));
    for (QCPAxisRect* area : canvas_->axisRects()) {
        for (QCPAxis* axis : area->axes()) {
            axis->setTickLabelColor(colors().muted);
            axis->setLabelColor(colors().muted);
            axis->grid()->setPen(QPen(colors().line, 0));
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    bestLine_->setPen(bestPen());
    baseLine_->setPen(baselinePen());
    emptyText_->setColor(colors().muted);
    emptyText_->setBrush(colors().surface);
    trialKey_->setPixmap(Scatter::stamp(Mark::Direct, devicePixelRatioF()));
    shortcutKey_->setPixmap(Scatter::stamp(Mark::Shortcut, devicePixelRatioF()));
    bestKey_->setPixmap(lineKey(bestPen(), devicePixelRatioF()));
    baselineKey_->setPixmap(lineKey(baselinePen(), devicePixelRatioF()));
}

void HistoryPlot::restart() {
    if (std::exchange(task_, selection_->task()) != selection_->task()) {
        setZoomed(false);
    }
    history_ = {};
    history_.extend(*data_, *selection_);
    describe();
    redraw();
}

void HistoryPlot::describe() {
    if (task_ == Selection::none) {
        title_->setText("All tasks");
        subtitle_->setText("The lines are for the whole workload: an estimate from the sum of its tasks.");
    } else {
        const TaskEntry& task = data_->tasks()[task_];
        title_->setText(task.name.title + " · " + task.name.detail);
        subtitle_->setText(data_->tasks().size() == 1
                               ? qtText(task.task.spec)
                               : QString("%1 · used %2 · %3 of the work")
                                     .arg(verdictOf(task), timesText(task.task.count), percentText(task.share)));
    }
    shortcutKey_->setVisible(history_.hasShortcut);
    shortcutText_->setVisible(history_.hasShortcut);
}

void HistoryPlot::setZoomed(bool zoomed) {
    zoomed_ = zoomed;
    resetZoom_->setVisible(zoomed);
}

void HistoryPlot::fitAxes() {
    const double length = std::max(history_.length, 10);
    canvas_->xAxis->setRange(1 - 0.025 * length, 1.025 * length);
    const double highest = history_.highest > 0 ? history_.highest : 100;
    if (logScale_->isChecked()) {
        canvas_->yAxis->setRange((history_.highest > 0 ? history_.lowest : 1) / 1.5, highest * 1.5);
    } else {
        canvas_->yAxis->setRange(-0.02 * highest, 1.08 * highest);
    }
}

void HistoryPlot::redraw() {
    if (!zoomed_) {
        fitAxes();
    }
    bestLine_->data()->clear();
    for (const PlotPoint& step : history_.best) {
        bestLine_->addData(step.x, step.y);
    }
    if (!history_.best.empty()) {
        bestLine_->addData(history_.length, history_.best.back().y);
    }
    baseLine_->data()->clear();
    if (history_.baseline) {
        baseLine_->addData({0.0, std::max(history_.length, 10) + 1.0}, {*history_.baseline, *history_.baseline});
    }
    results_->setSelectedTrial(selection_->trial());
    failures_->setSelectedTrial(selection_->trial());
    strip_->axis(QCPAxis::atBottom)->setLabel(task_ == Selection::none ? "Trials" : "Trials of this task");
    canvas_->yAxis->setTickLabels(history_.highest > 0);
    emptyText_->setVisible(history_.results.empty());
    emptyText_->setText(history_.length == 0   ? "Each kernel appears here as soon as it is timed."
                        : history_.highest > 0 ? "No timed trial matches the filter."
                                               : "No trial has succeeded. Click a cross below to see why.");
    if (isVisible() && !window()->isMinimized()) {
        canvas_->replot(QCustomPlot::rpQueuedReplot);
    }
}

QWidget* HistoryPlot::canvas() const {
    return canvas_;
}

std::optional<QPointF> HistoryPlot::pixelOfTrial(int trial) const {
    const auto pixel = results_->pixelOfTrial(trial);
    return pixel ? pixel : failures_->pixelOfTrial(trial);
}

int HistoryPlot::trialNear(QPointF pixel) const {
    return std::max(results_->trialNear(pixel), failures_->trialNear(pixel));
}

QString HistoryPlot::toolTipOf(int trial) const {
    const TrialEntry& entry = data_->trials()[trial];
    const QString result =
        entry.gflops ? roundedText(*entry.gflops) + " GFLOPS, " + timeText(*entry.seconds) : statusText(entry.status);
    return plainToolTip(
        QString("Trial %1: %2\n%3").arg(QString::number(entry.id), result, data_->tasks()[entry.task].name.title));
}

void HistoryPlot::changeEvent(QEvent* event) {
    QFrame::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && shortcutText_ != nullptr) {
        applyColors();
        redraw();
    }
}

void HistoryPlot::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    canvas_->replot(QCustomPlot::rpQueuedReplot);
}

bool HistoryPlot::eventFilter(QObject* watched, QEvent* event) {
    const auto* pointer = event->isSinglePointEvent() ? static_cast<QSinglePointEvent*>(event) : nullptr;
    const bool dragged = pointer != nullptr && (pointer->position() - pressedAt_).manhattanLength() > 3;
    const auto inPlot = [this](QPointF pixel) { return canvas_->axisRect()->outerRect().contains(pixel.toPoint()); };
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        pressedAt_ = pointer->position();
        break;
    case QEvent::MouseMove:
        if (pointer->buttons().testFlag(Qt::LeftButton) && dragged && inPlot(pressedAt_)) {
            setZoomed(true);
        }
        break;
    case QEvent::Wheel:
        setZoomed(zoomed_ || inPlot(static_cast<QWheelEvent*>(event)->position()));
        break;
    case QEvent::MouseButtonRelease:
        if (pointer->button() == Qt::LeftButton && !dragged) {
            selection_->selectTrial(trialNear(pointer->position()));
        }
        break;
    case QEvent::MouseButtonDblClick:
        resetZoom_->click();
        break;
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        const int trial = trialNear(help->pos());
        QToolTip::showText(help->globalPos(), trial < 0 ? QString() : toolTipOf(trial), canvas_);
        return true;
    }
    default:
        break;
    }
    return QFrame::eventFilter(watched, event);
}

} // namespace tw::ui
