#include "ui/analysis/chart_marks.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"

#include <algorithm>
#include <cmath>

namespace tw::ui {
namespace {

using analysis::ChartPoint;
using analysis::Ink;
using analysis::Series;
using analysis::Style;

QColor colorOf(Ink ink) {
    switch (ink) {
    case Ink::Text:
        return colors().text;
    case Ink::Muted:
        return colors().muted;
    default:
        return seriesColor(static_cast<int>(ink));
    }
}

/// A muted bar is pale, so that its error bar shows against it.
QColor barColor(const Series& series) {
    QColor color = colorOf(series.ink);
    color.setAlphaF(series.ink == Ink::Muted ? 0.45F : 1.0F);
    return color;
}

QPen penOf(const Series& series) {
    return {colorOf(series.ink), series.style == Style::Level ? 1.0 : 2.0, series.dashed ? Qt::DashLine : Qt::SolidLine,
            Qt::FlatCap, Qt::RoundJoin};
}

void paintMark(QPainter& painter, const Series& series, QPointF at) {
    QColor color = colorOf(series.ink);
    if (series.style == Style::Dots) {
        color.setAlphaF(series.labels.empty() ? 0.6F : 1.0F);
        painter.setPen(Qt::NoPen);
        painter.setBrush(color);
        painter.drawEllipse(at, 2.6, 2.6);
        return;
    }
    painter.setPen(QPen(color, 1.5));
    painter.setBrush(Qt::NoBrush);
    if (series.style == Style::Rings) {
        painter.drawEllipse(at, 4.5, 4.5);
    } else {
        painter.drawLine(at - QPointF(2.5, 2.5), at + QPointF(2.5, 2.5));
        painter.drawLine(at - QPointF(2.5, -2.5), at + QPointF(2.5, -2.5));
    }
}

} // namespace

ChartMarks::ChartMarks(QCustomPlot* canvas, const analysis::Chart* chart) : QCPLayerable(canvas), chart_(chart) {}

void ChartMarks::paintKey(QPainter& painter, const Series& series, const QRectF& box) {
    if (series.isLine()) {
        painter.setPen(penOf(series));
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
    } else if (series.style == Style::Bars) {
        painter.fillRect(QRectF(box.center() - QPointF(6, 4), QSizeF(12, 8)), barColor(series));
    } else {
        paintMark(painter, series, box.center());
    }
}

QPointF ChartMarks::pixelOf(const Series& series, const ChartPoint& point) const {
    return {parentPlot()->xAxis->coordToPixel(point.x),
            series.style == Style::Crosses ? clipRect().bottom() - 4 : parentPlot()->yAxis->coordToPixel(point.y)};
}

void ChartMarks::draw(QCPPainter* painter) {
    for (const Series& series : chart_->series) {
        if (series.style == Style::Bars) {
            drawBars(*painter, series);
        } else if (series.isLine()) {
            drawLine(*painter, series);
        } else {
            drawMarks(*painter, series);
        }
    }
    if (const std::optional<QPointF> pixel = pixelOfTrial(selected_)) {
        painter->setBrush(Qt::NoBrush);
        for (const QPen& pen : {QPen(colors().surface, 4.5), QPen(colors().text, 2)}) {
            painter->setPen(pen);
            painter->drawEllipse(*pixel, 7.5, 7.5);
        }
    }
}

std::vector<QPointF> ChartMarks::visibleMarks(const Series& series) const {
    const QRectF area = clipRect();
    const int cell = series.points.size() > 10'000 ? 3 : 1;
    const int columns = static_cast<int>(area.width()) / cell + 1, rows = static_cast<int>(area.height()) / cell + 1;
    std::vector<bool> taken(static_cast<std::size_t>(std::max(columns, 0)) * std::max(rows, 0));
    std::vector<QPointF> marks;
    for (const ChartPoint& point : series.points) {
        const QPointF pixel = pixelOf(series, point);
        const double x = pixel.x() - area.left(), y = pixel.y() - area.top();
        if (x >= 0 && x <= area.width() && y >= 0 && y <= area.height()) {
            const std::size_t index = static_cast<std::size_t>(y / cell) * columns + static_cast<int>(x / cell);
            if (!taken[index]) {
                taken[index] = true;
                marks.push_back(pixel);
            }
        }
    }
    return marks;
}

void ChartMarks::drawMarks(QCPPainter& painter, const Series& series) const {
    if (painter.modes().testFlag(QCPPainter::pmNoCaching)) {
        for (const QPointF& mark : visibleMarks(series)) {
            paintMark(painter, series, mark);
        }
        return;
    }
    const int radius = series.style == Style::Rings ? 6 : series.style == Style::Dots ? 3 : 4;
    const qreal ratio = parentPlot()->bufferDevicePixelRatio();
    QPixmap stamp(QSize(2 * radius, 2 * radius) * ratio);
    stamp.setDevicePixelRatio(ratio);
    stamp.fill(Qt::transparent);
    QPainter stampPainter(&stamp);
    stampPainter.setRenderHint(QPainter::Antialiasing);
    paintMark(stampPainter, series, QPointF(radius, radius));
    stampPainter.end();
    for (const QPointF& mark : visibleMarks(series)) {
        painter.drawPixmap(mark.toPoint() - QPoint(radius, radius), stamp);
    }
}

void ChartMarks::drawLine(QPainter& painter, const Series& series) const {
    QPolygonF line;
    for (const ChartPoint& point : series.points) {
        const QPointF pixel = pixelOf(series, point);
        if (series.style == Style::Level) {
            line << QPointF(clipRect().left(), pixel.y()) << QPointF(clipRect().right(), pixel.y());
            continue;
        }
        if (series.style == Style::Steps && !line.isEmpty()) {
            line << QPointF(pixel.x(), line.back().y());
        }
        line << pixel;
    }
    painter.setPen(penOf(series));
    painter.drawPolyline(line);
}

void ChartMarks::drawBars(QPainter& painter, const Series& series) const {
    const QCPAxis* across = parentPlot()->xAxis;
    const double row = clipRect().height() / parentPlot()->yAxis->range().size();
    const double half = std::min(row * chart_->barThickness, 24.0) / 2;
    painter.setFont(parentPlot()->font());
    for (std::size_t index = 0; index < series.points.size(); ++index) {
        const ChartPoint& point = series.points[index];
        const QPointF end = pixelOf(series, point);
        painter.fillRect(QRectF(QPointF(across->coordToPixel(0), end.y() - half), end + QPointF(0, half)),
                         barColor(series));
        const double low = across->coordToPixel(std::max(point.x - point.error, 0.0));
        const double high = across->coordToPixel(point.x + point.error);
        painter.setPen(QPen(colors().text, 1));
        if (point.error > 0) {
            const double cap = std::min(half * 0.6, 4.0);
            painter.drawLine(QLineF(low, end.y(), high, end.y()));
            for (const double x : {low, high}) {
                painter.drawLine(QLineF(x, end.y() - cap, x, end.y() + cap));
            }
        }
        if (!series.labels.empty()) {
            painter.drawText(QRectF(high + 6, end.y() - 20, 400, 40), Qt::AlignVCenter, qtText(series.labels[index]));
        }
    }
}

std::optional<ChartMarks::Hit> ChartMarks::hitAt(QPointF pixel) const {
    std::optional<Hit> hit;
    double nearest = 10;
    const double row = parentPlot()->yAxis->pixelToCoord(pixel.y());
    for (const Series& series : chart_->series) {
        for (std::size_t index = 0; !series.isLine() && index < series.points.size(); ++index) {
            const ChartPoint& point = series.points[index];
            const double distance = series.style == Style::Bars ? 20 * std::abs(point.y - row)
                                                                : QLineF(pixelOf(series, point), pixel).length();
            if (distance <= nearest) {
                nearest = distance;
                hit = {&point, series.labels.empty() ? QString() : qtText(series.labels[index])};
            }
        }
    }
    return hit;
}

std::optional<QPointF> ChartMarks::pixelOfTrial(std::int64_t id) const {
    for (const Series& series : chart_->series) {
        if (id != 0 && !series.isLine() && series.style != Style::Bars) {
            if (const auto point = std::ranges::find(series.points, id, &ChartPoint::trial);
                point != series.points.end()) {
                return pixelOf(series, *point);
            }
        }
    }
    return std::nullopt;
}

} // namespace tw::ui
