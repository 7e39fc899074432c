#include "ui/plots/chart_canvas.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tw::ui {
namespace {

/// The ticks that the report has too, as many as there is room for.
class Ticker : public QCPAxisTicker {
public:
    Ticker(const ChartCanvas* canvas, Qt::Orientation orientation) : canvas_(canvas), orientation_(orientation) {}

protected:
    int getSubTickCount(double /*step*/) override { return 0; }

    QVector<double> createTickVector(double /*step*/, const QCPRange& range) override {
        const QFontMetrics metrics = canvas_->fontMetrics();
        const std::vector<std::string>& names = axis().categories;
        const auto longest = std::ranges::max_element(names, {}, &std::string::size);
        const QString sample = names.empty() ? "10,000,000" : labelOf(*longest);
        const int widest = metrics.horizontalAdvance(sample) + metrics.height() / 3;
        const int count = orientation_ == Qt::Horizontal ? (canvas_->width() - 4 * metrics.height()) / widest
                          : names.empty()                ? std::max(canvas_->height() / (3 * metrics.height()), 3)
                                                         : static_cast<int>(names.size());
        const std::vector<double> ticks = analysis::ticksOf(axis(), {range.lower, range.upper}, std::max(count, 2));
        return {ticks.begin(), ticks.end()};
    }

    QString getTickLabel(double tick, const QLocale& locale, QChar /*format*/, int /*precision*/) override {
        if (axis().quantity == analysis::Quantity::Wait) {
            return waitText(tick);
        }
        if (axis().quantity == analysis::Quantity::Time && tick > 0) {
            const Unit unit = Unit::seconds().fitting(tick);
            return locale.toString(unit.valueOf(tick), 'g', 6) + ' ' + qtText(unit.name);
        }
        return axis().categories.empty() ? locale.toString(tick + 0.0, 'g', 9)
                                         : labelOf(axis().categories.at(static_cast<std::size_t>(tick)));
    }

private:
    const analysis::Axis& axis() const {
        return orientation_ == Qt::Horizontal ? canvas_->chart().x : canvas_->chart().y;
    }

    QString labelOf(const std::string& category) const {
        const QFontMetrics metrics = canvas_->fontMetrics();
        return metrics.elidedText(qtText(category).simplified(), Qt::ElideMiddle, 10 * metrics.height());
    }

    const ChartCanvas* canvas_;
    Qt::Orientation orientation_;
};

} // namespace

ChartCanvas::ChartCanvas(const analysis::Chart* chart) : marks_(new ChartMarks(this)) {
    marks_->chart = chart;
    setAccessibleName("Chart");
    setMinimumHeight(60);
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setTicker(QSharedPointer<Ticker>::create(this, axis->orientation()));
        axis->setTickLabelFont(font());
        axis->setLabelFont(font());
        axis->setTickLength(0);
        axis->setBasePen(Qt::NoPen);
        axis->setTickPen(Qt::NoPen);
        axis->grid()->setZeroLinePen(Qt::NoPen);
        // Otherwise a label such as "sse2" may be typeset as a power of ten.
        axis->setNumberFormat("g");
        axis->setLabelPadding(axis == xAxis ? 2 : 8);
        axis->setPadding(2);
        connect(axis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this] {
            if (!fitting_ && !std::exchange(zoomed_, true)) {
                emit zoomChanged(true);
            }
        });
    }
    applyColors();
}

void ChartCanvas::applyColors() {
    setBackground(QBrush(colors().surface));
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setTickLabelColor(colors().muted);
        axis->setLabelColor(colors().muted);
        axis->grid()->setPen(QPen(colors().line, 0));
    }
}

void ChartCanvas::setChart(const analysis::Chart* chart) {
    marks_->chart = chart;
    const QScopedValueRollback fitting(fitting_, true);
    for (const auto& [drawn, axis] : {std::pair(xAxis, &chart->x), std::pair(yAxis, &chart->y)}) {
        drawn->setLabel(qtText(axis->title).simplified());
        drawn->setScaleType(axis->logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    }
    yAxis->setRangeReversed(hasBars());
    yAxis->setTickLabels(chart->emptyText.empty());
    yAxis->grid()->setVisible(!hasBars());
    xAxis->grid()->setVisible(hasBars() || chart->x.logarithmic);
    xAxis->setTickLabelPadding(5 + marks_->laneMargins().height());
    axisRect()->setMinimumMargins({marks_->laneMargins().width(), 8, 18, 0});
    setInteractions(hasBars() ? QCP::Interactions() : QCP::iRangeDrag | QCP::iRangeZoom);

    const std::tuple meaning(chart->x.title, chart->y.title, chart->y.logarithmic);
    const bool keepsZoom = std::exchange(meaning_, meaning) == meaning && zoomed_;
    keepsZoom ? redraw() : resetZoom();
}

void ChartCanvas::resetZoom() {
    const QScopedValueRollback fitting(fitting_, true);
    const analysis::Range across = chart().xRange(), up = chart().yRange();
    xAxis->setRange(across.low, across.high);
    yAxis->setRange(up.low, up.high);
    if (std::exchange(zoomed_, false)) {
        emit zoomChanged(false);
    }
    redraw();
}

void ChartCanvas::redraw() {
    if (isVisible() && !window()->isMinimized()) {
        replot(rpQueuedReplot);
    }
}

void ChartCanvas::markTrials(std::int64_t selected, std::int64_t compared) {
    marks_->selected = selected;
    marks_->compared = compared;
    redraw();
}

void ChartCanvas::click(const QSinglePointEvent& release) {
    const std::optional<ChartMarks::Hit> hit = marks_->hitAt(release.position());
    if (!hasBars()) {
        emit trialClicked(hit ? hit->point->trial : 0, release.modifiers());
    } else if (hit) {
        emit rowClicked(static_cast<int>(std::lround(hit->point->y)));
    }
}

QString ChartCanvas::toolTipAt(QPointF pixel) const {
    const std::optional<ChartMarks::Hit> hit = marks_->hitAt(pixel);
    if (!hit) {
        return {};
    }
    if (hasBars()) {
        return qtText(chart().y.categories.at(std::lround(hit->point->y))) + ": " + hit->label;
    }
    return hit->label.isEmpty() && describe_ ? describe_(hit->point->trial) : hit->label;
}

bool ChartCanvas::event(QEvent* event) {
    const auto* pointer = static_cast<QSinglePointEvent*>(event->isSinglePointEvent() ? event : nullptr);
    switch (event->type()) {
    case QEvent::MouseButtonDblClick:
        // After a zoom, the release that follows must not pick whatever has moved under the pointer.
        pressedAt_ = zoomed_ ? std::nullopt : std::optional(pointer->position());
        resetZoom();
        return true;
    case QEvent::MouseButtonPress:
        pressedAt_ = pointer->position();
        break;
    case QEvent::MouseMove:
        // An unsteady click must not pan, since the axes would stop following new trials.
        if (pressedAt_ && (pointer->position() - *pressedAt_).manhattanLength() <= 3) {
            return true;
        }
        pressedAt_.reset();
        break;
    case QEvent::MouseButtonRelease:
        if (std::exchange(pressedAt_, std::nullopt) && pointer->button() == Qt::LeftButton) {
            click(*pointer);
        }
        break;
    case QEvent::ToolTip:
        showToolTip(event, toolTipAt(static_cast<QHelpEvent*>(event)->pos()), this);
        return true;
    case QEvent::PaletteChange:
    case QEvent::Show:
        applyColors();
        replot(rpQueuedReplot);
        break;
    default:
        break;
    }
    return QCustomPlot::event(event);
}

void ChartCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_0) {
        resetZoom();
    } else if (!hasBars() && (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)) {
        const double factor = key == Qt::Key_Minus ? 1.5 : 1 / 1.5;
        const QPointF selected = pixelOfTrial(marks_->selected).value_or(QPointF());
        const QPointF centre = axisRect()->rect().contains(selected.toPoint()) ? selected : axisRect()->center();
        xAxis->scaleRange(factor, xAxis->pixelToCoord(centre.x()));
        yAxis->scaleRange(factor, yAxis->pixelToCoord(centre.y()));
        redraw();
    } else {
        QCustomPlot::keyPressEvent(event);
    }
}

} // namespace tw::ui
