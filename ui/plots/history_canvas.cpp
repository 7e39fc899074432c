#include "ui/plots/history_canvas.h"

#include "ui/common/theme.h"
#include "ui/plots/scatter.h"
#include "ui/plots/tickers.h"

#include <algorithm>

namespace tw::ui {
namespace {

/// A peak that is further above the best trial than this would flatten the plot.
constexpr double furthestPeak = 3;

void setLevel(QCPGraph* line, std::optional<double> y) {
    const QCPRange range = line->keyAxis()->range();
    line->data()->clear();
    if (y) {
        line->addData({range.lower, range.upper}, {*y, *y});
    }
}

QString emptyTextOf(const History& history) {
    if (!history.results.empty()) {
        return {};
    }
    return history.length == 0   ? "Each kernel appears here as soon as it is timed."
           : history.highest > 0 ? "No timed trial matches the filter."
                                 : "No trial has succeeded. Click a cross below to see why.";
}

} // namespace

QPen HistoryCanvas::bestPen() {
    return {colors().accent, 2};
}

QPen HistoryCanvas::baselinePen() {
    return {colors().text, 1, Qt::DashLine};
}

QPen HistoryCanvas::peakPen() {
    return {seriesColor(3), 1, Qt::DashDotLine};
}

HistoryCanvas::HistoryCanvas(const History* history, const StudyData* data, Selection* selection)
    : Canvas("historyCanvas", "History of the trials"), history_(history), data_(data), selection_(selection),
      strip_(new QCPAxisRect(this)) {
    setAccessibleDescription("Left and Right select a trial, plus and minus zoom. The table lists the same trials.");
    setFocusPolicy(Qt::StrongFocus);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    buildStrip();
    styleAxes();
    xAxis->setVisible(false);
    yAxis->setLabelPadding(8);

    results_ = new Scatter(axisRect(), &history->results);
    failures_ = new Scatter(strip_, &history->failures);
    peakLine_ = addGraph();
    baseLine_ = addGraph();
    bestLine_ = addGraph();
    for (QCPGraph* line : {peakLine_, baseLine_, bestLine_}) {
        line->setLineStyle(QCPGraph::lsStepLeft);
        line->setAntialiased(false);
    }
    connect(this, &QCustomPlot::beforeReplot, this, &HistoryCanvas::drawLines);
    connect(selection, &Selection::trialChanged, this, &HistoryCanvas::refresh);
    connect(selection, &Selection::comparedTrialChanged, this, &HistoryCanvas::refresh);
}

void HistoryCanvas::buildStrip() {
    plotLayout()->addElement(1, 0, strip_);
    plotLayout()->setRowSpacing(0);
    strip_->setLayer("background");
    strip_->setRangeDrag({});
    strip_->setRangeZoom({});
    strip_->setMinimumMargins({0, 0, 14, 0});
    strip_->axis(QCPAxis::atLeft)->setRangeReversed(true);
    axisRect()->setMinimumMargins({0, 8, 14, 6});
    auto* margins = new QCPMarginGroup(this);
    for (QCPAxisRect* area : axisRects()) {
        area->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
    }
    strip_->axis(QCPAxis::atBottom)->setPadding(0);
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), strip_->axis(QCPAxis::atBottom),
            qOverload<const QCPRange&>(&QCPAxis::setRange));
}

void HistoryCanvas::arrangeLanes() {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const int lanes = std::max(static_cast<int>(history_->failureKinds.size()), 1);
    for (int lane = 0; lane < lanes; ++lane) {
        ticker->addTick(lane, history_->failureKinds.empty() ? "Failed" : statusText(history_->failureKinds[lane]));
    }
    QCPAxis* kinds = strip_->axis(QCPAxis::atLeft);
    kinds->setTicker(ticker);
    kinds->setRange(-0.6, lanes - 0.4);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * (lanes > 1 ? 0.85 : 1));
    kinds->setTickLabelFont(small);
    const int height = lanes * (QFontMetrics(small).ascent() + 1) + 4;
    strip_->setMinimumSize(0, height);
    strip_->setMaximumSize(QWIDGETSIZE_MAX, height);
}

std::optional<double> HistoryCanvas::peak() const {
    return data_->peak() && !history_->showsTime ? std::optional(data_->peak()->gflops) : std::nullopt;
}

void HistoryCanvas::resetAxes(bool logarithmic) {
    setQuantity(strip_->axis(QCPAxis::atBottom), history_->byTime ? Quantity::Duration : Quantity::Count);
    setQuantity(yAxis, history_->showsTime ? Quantity::Time : Quantity::Number, logarithmic);
    yAxis->setLabel(history_->showsTime ? "Time of a call" : "GFLOPS");
    resetZoom();
}

void HistoryCanvas::resetZoom() {
    setZoomed(false);
    refresh();
}

void HistoryCanvas::setZoomed(bool zoomed) {
    if (std::exchange(zoomed_, zoomed) != zoomed) {
        emit zoomChanged(zoomed);
    }
}

void HistoryCanvas::fitAxes() {
    const double last = std::max<double>(history_->lastX, history_->byTime ? 2 : 10);
    xAxis->setRange((history_->byTime ? 0 : 1) - 0.025 * last, 1.025 * last);
    const bool hasResult = history_->highest > 0;
    double highest = hasResult ? history_->highest : 100;
    if (const double top = peak().value_or(0); top < furthestPeak * highest) {
        highest = std::max(highest, top);
    }
    if (yAxis->scaleType() == QCPAxis::stLogarithmic) {
        yAxis->setRange((hasResult ? history_->lowest : 1) / 1.3, highest * 1.3);
    } else {
        yAxis->setRange(-0.02 * highest, 1.07 * highest);
    }
}

void HistoryCanvas::refresh() {
    if (!zoomed_) {
        fitAxes();
    }
    arrangeLanes();
    for (Scatter* scatter : {results_, failures_}) {
        scatter->setRings(selection_->trial(), selection_->comparedTrial());
    }
    results_->setWinners(history_->winners);
    yAxis->setTickLabels(history_->highest > 0);
    setEmptyText(emptyTextOf(*history_));
    redraw();
}

void HistoryCanvas::drawLines() {
    strip_->setBackground(QBrush(colors().window));
    bestLine_->setPen(bestPen());
    baseLine_->setPen(baselinePen());
    peakLine_->setPen(peakPen());
    bestLine_->data()->clear();
    for (const PlotPoint& step : history_->best) {
        bestLine_->addData(step.x, step.y);
    }
    if (!history_->best.empty()) {
        bestLine_->addData(history_->lastX, history_->best.back().y);
    }
    setLevel(baseLine_, history_->baseline);
    setLevel(peakLine_, history_->highest > 0 ? peak() : std::nullopt);
}

std::optional<QPointF> HistoryCanvas::pixelOfTrial(int trial) const {
    const auto pixel = results_->pixelOfTrial(trial);
    return pixel ? pixel : failures_->pixelOfTrial(trial);
}

int HistoryCanvas::trialNear(QPointF pixel) const {
    return std::max(results_->trialNear(pixel), failures_->trialNear(pixel));
}

QString HistoryCanvas::toolTipOf(int trial) const {
    const TrialEntry& entry = data_->trials()[trial];
    const QString speed = entry.gflops ? roundedText(*entry.gflops) + " GFLOPS, " : QString();
    const QString result = entry.seconds ? speed + timeText(*entry.seconds) : statusText(entry.status);
    return plainToolTip(
        QString("Trial %1: %2\n%3").arg(QString::number(entry.id), result, data_->tasks()[entry.task].name.title));
}

bool HistoryCanvas::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return Canvas::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const int trial = trialNear(help->pos());
    QToolTip::showText(help->globalPos(), trial < 0 ? QString() : toolTipOf(trial), this);
    return true;
}

bool HistoryCanvas::wasDragged(const QMouseEvent* event) const {
    return (event->position() - pressedAt_).manhattanLength() > 3;
}

void HistoryCanvas::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    Canvas::mousePressEvent(event);
}

void HistoryCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && wasDragged(event) &&
        axisRect()->outerRect().contains(pressedAt_.toPoint())) {
        setZoomed(true);
    }
    Canvas::mouseMoveEvent(event);
}

void HistoryCanvas::mouseReleaseEvent(QMouseEvent* event) {
    Canvas::mouseReleaseEvent(event);
    if (event->button() != Qt::LeftButton || wasDragged(event)) {
        return;
    }
    const int trial = trialNear(event->position());
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        selection_->compareWith(trial);
    } else {
        selection_->selectTrial(trial);
    }
}

void HistoryCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    // The release that follows must not pick whatever has moved under the pointer.
    pressedAt_ = zoomed_ ? QPointF(-100, -100) : event->position();
    resetZoom();
}

void HistoryCanvas::wheelEvent(QWheelEvent* event) {
    setZoomed(zoomed_ || axisRect()->outerRect().contains(event->position().toPoint()));
    Canvas::wheelEvent(event);
}

void HistoryCanvas::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        step(event->key() == Qt::Key_Left ? -1 : 1);
        break;
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus:
        zoomBy(event->key() == Qt::Key_Minus ? 1.5 : 1 / 1.5);
        break;
    case Qt::Key_0:
        resetZoom();
        break;
    case Qt::Key_Escape:
        selection_->selectTrial(Selection::none);
        break;
    default:
        Canvas::keyPressEvent(event);
    }
}

void HistoryCanvas::zoomBy(double factor) {
    const QPointF centre = results_->pixelOfTrial(selection_->trial()).value_or(axisRect()->center());
    xAxis->scaleRange(factor, xAxis->pixelToCoord(centre.x()));
    yAxis->scaleRange(factor, yAxis->pixelToCoord(centre.y()));
    setZoomed(true);
    redraw();
}

void HistoryCanvas::step(int direction) {
    const int count = static_cast<int>(data_->trials().size());
    const int start = selection_->trial() == Selection::none && direction < 0 ? count : selection_->trial();
    for (int trial = start + direction; trial >= 0 && trial < count; trial += direction) {
        if (selection_->accepts(data_->trials()[trial])) {
            selection_->selectTrial(trial);
            return;
        }
    }
}

} // namespace tw::ui
