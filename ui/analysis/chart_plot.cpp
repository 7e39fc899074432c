#include "ui/analysis/chart_plot.h"

#include "ui/analysis/chart_marks.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/plots/canvas.h"

#include <QScopedValueRollback>
#include <QToolTip>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace tw::ui {
namespace {

using analysis::Axis;
using analysis::Chart;
using analysis::Series;

/// The ticks that the report has too, as many as there is room for.
class Ticker : public QCPAxisTicker {
public:
    Ticker(const QCPAxis* drawn, const Axis* axis) : drawn_(drawn), axis_(axis) {}

protected:
    int getSubTickCount(double /*step*/) override { return 0; }

    QVector<double> createTickVector(double /*step*/, const QCPRange& range) override {
        const QFontMetrics metrics(drawn_->tickLabelFont());
        const QRect area = drawn_->parentPlot()->rect();
        const bool named = !axis_->categories.empty();
        const auto longest = std::ranges::max_element(axis_->categories, {}, &std::string::size);
        const int widest = metrics.horizontalAdvance(named ? labelOf(*longest) : "10,000,000") + metrics.height() / 3;
        const int count = drawn_->orientation() == Qt::Horizontal ? (area.width() - 4 * metrics.height()) / widest
                          : named                                 ? static_cast<int>(axis_->categories.size())
                                                                  : area.height() / (3 * metrics.height());
        const std::vector<double> ticks = analysis::ticksOf(*axis_, {range.lower, range.upper}, std::max(count, 2));
        return {ticks.begin(), ticks.end()};
    }

    QString getTickLabel(double tick, const QLocale& locale, QChar /*format*/, int /*precision*/) override {
        return axis_->categories.empty() ? locale.toString(tick + 0.0, 'g', 9)
                                         : labelOf(axis_->categories.at(static_cast<std::size_t>(tick)));
    }

private:
    QString labelOf(const std::string& category) const {
        const QFontMetrics metrics(drawn_->tickLabelFont());
        return metrics.elidedText(qtText(category).simplified(), Qt::ElideMiddle, 10 * metrics.height());
    }

    const QCPAxis* drawn_;
    const Axis* axis_;
};

/// The named series, in as many lines as they need.
class WrappingLegend : public QWidget {
public:
    explicit WrappingLegend(const Chart* chart) : chart_(chart) {
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Minimum);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }

    int heightForWidth(int width) const override {
        const auto entries = arranged(width);
        return entries.empty() ? 0 : entries.back().second.bottom() + 1;
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (const auto& [series, box] : arranged(width())) {
            ChartMarks::paintKey(painter, *series, QRectF(box.topLeft(), QSizeF(keyWidth - 4, box.height())));
            painter.setPen(colors().muted);
            painter.drawText(box.adjusted(keyWidth, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                             fontMetrics().elidedText(qtText(series->name), Qt::ElideMiddle, box.width() - keyWidth));
        }
    }

private:
    static constexpr int keyWidth = 21;

    std::vector<std::pair<const Series*, QRect>> arranged(int width) const {
        std::vector<std::pair<const Series*, QRect>> entries;
        QPoint at;
        for (const Series& series : chart_->series) {
            if (series.name.empty()) {
                continue;
            }
            const int needed = std::min(keyWidth + fontMetrics().horizontalAdvance(qtText(series.name)) + 2, width);
            if (at.x() + needed > width) {
                at = {0, at.y() + fontMetrics().height()};
            }
            entries.emplace_back(&series, QRect(at, QSize(needed, fontMetrics().height())));
            at.rx() += needed + 12;
        }
        return entries;
    }

    const Chart* chart_;
};

void configure(QCPAxis* drawn, const Axis& axis) {
    drawn->setLabel(qtText(axis.title).simplified());
    drawn->setScaleType(axis.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
}

} // namespace

ChartPlot::ChartPlot(const char* object)
    : canvas_(new Canvas(object, "Chart")), marks_(new ChartMarks(canvas_, &chart_)),
      legend_(new WrappingLegend(&chart_)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(canvas_, 1);
    layout->addWidget(legend_);
    canvas_->installEventFilter(this);
    canvas_->axisRect()->setMinimumMargins({0, 8, 18, 0});
    canvas_->xAxis->setTicker(QSharedPointer<Ticker>::create(canvas_->xAxis, &chart_.x));
    canvas_->yAxis->setTicker(QSharedPointer<Ticker>::create(canvas_->yAxis, &chart_.y));
    for (QCPAxis* axis : {canvas_->xAxis, canvas_->yAxis}) {
        // Otherwise a label such as "sse2" may be typeset as a power of ten.
        axis->setNumberFormat("g");
        axis->setLabelPadding(axis == canvas_->xAxis ? 2 : 8);
        axis->setPadding(2);
        connect(axis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this] {
            if (!fitting_ && !std::exchange(zoomed_, true)) {
                emit zoomChanged(true);
            }
        });
    }
}

bool ChartPlot::hasBars() const {
    return !chart_.y.categories.empty();
}

void ChartPlot::setChart(Chart chart) {
    const auto meaningOf = [](const Chart& one) { return std::tie(one.x.title, one.y.title, one.y.logarithmic); };
    const bool keepZoom = zoomed_ && meaningOf(chart) == meaningOf(chart_);
    chart_ = std::move(chart);
    {
        const QScopedValueRollback fitting(fitting_, true);
        configure(canvas_->xAxis, chart_.x);
        configure(canvas_->yAxis, chart_.y);
    }
    canvas_->yAxis->setRangeReversed(hasBars());
    canvas_->yAxis->grid()->setVisible(!hasBars());
    canvas_->xAxis->grid()->setVisible(hasBars() || chart_.x.logarithmic);
    canvas_->setInteractions(hasBars() ? QCP::Interactions() : QCP::iRangeDrag | QCP::iRangeZoom);

    QStringList spoken;
    for (const Series& series : chart_.series) {
        for (std::size_t index = 0; series.style == analysis::Style::Bars && index < series.labels.size(); ++index) {
            const auto row = static_cast<std::size_t>(std::lround(std::abs(series.points[index].y)));
            spoken << qtText(chart_.y.categories.at(row)) + ' ' + qtText(series.labels[index]);
        }
        spoken << qtText(series.name);
    }
    canvas_->setAccessibleName(qtText(chart_.title));
    canvas_->setAccessibleDescription(qtText(chart_.note) + ' ' + spoken.join(", "));
    legend_->updateGeometry();
    legend_->update();
    keepZoom ? canvas_->redraw() : resetZoom();
}

void ChartPlot::resetZoom() {
    const QScopedValueRollback fitting(fitting_, true);
    const analysis::Range across = chart_.xRange(), up = chart_.yRange();
    canvas_->xAxis->setRange(across.low, across.high);
    canvas_->yAxis->setRange(up.low, up.high);
    if (std::exchange(zoomed_, false)) {
        emit zoomChanged(false);
    }
    canvas_->redraw();
}

void ChartPlot::setSelectedTrial(std::int64_t id) {
    marks_->setSelectedTrial(id);
    canvas_->redraw();
}

QWidget* ChartPlot::canvas() const {
    return canvas_;
}

std::optional<QPointF> ChartPlot::pixelOfTrial(std::int64_t id) const {
    return marks_->pixelOfTrial(id);
}

QPointF ChartPlot::pixelOf(double x, double y) const {
    return {canvas_->xAxis->coordToPixel(x), canvas_->yAxis->coordToPixel(y)};
}

void ChartPlot::click(QPointF pixel) {
    const std::optional<ChartMarks::Hit> hit = marks_->hitAt(pixel);
    if (!hasBars()) {
        emit trialClicked(hit ? hit->point->trial : 0);
    } else if (hit) {
        emit rowClicked(static_cast<int>(std::lround(hit->point->y)));
    }
}

QString ChartPlot::toolTipAt(QPointF pixel) const {
    const std::optional<ChartMarks::Hit> hit = marks_->hitAt(pixel);
    if (!hit) {
        return {};
    }
    if (hasBars()) {
        return qtText(chart_.y.categories.at(std::lround(hit->point->y))) + ": " + hit->label;
    }
    return hit->label.isEmpty() && describe_ ? describe_(hit->point->trial) : hit->label;
}

bool ChartPlot::eventFilter(QObject* watched, QEvent* event) {
    const auto* pointer = static_cast<QSinglePointEvent*>(event->isSinglePointEvent() ? event : nullptr);
    if (event->type() == QEvent::MouseButtonPress) {
        pressedAt_ = pointer->position();
    } else if (event->type() == QEvent::MouseButtonRelease) {
        if (pointer->button() == Qt::LeftButton && (pointer->position() - pressedAt_).manhattanLength() <= 3) {
            click(pointer->position());
        }
    } else if (event->type() == QEvent::MouseButtonDblClick) {
        resetZoom();
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = toolTipAt(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), canvas_);
        return true;
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace tw::ui
