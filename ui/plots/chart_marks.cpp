#include "ui/plots/chart_marks.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw::ui {
namespace {

using analysis::ChartPoint;
using analysis::Series;
using analysis::Style;

constexpr int stampSize = 12, binSize = 3, gapAboveLanes = 6;
constexpr std::size_t mostStamps = 4000;

/// From values to pixels along one axis. QCPAxis::coordToPixel would decide the same things anew for every point.
struct AxisScale {
    bool logarithmic = false;
    double slope = 0, offset = 0;

    double operator()(double value) const { return offset + slope * (logarithmic ? std::log(value) : value); }
};

AxisScale scaleOf(const QCPAxis* axis) {
    const AxisScale warp{axis->scaleType() == QCPAxis::stLogarithmic, 1};
    const double low = axis->range().lower, high = axis->range().upper;
    const double slope = (axis->coordToPixel(high) - axis->coordToPixel(low)) / (warp(high) - warp(low));
    return {warp.logarithmic, slope, axis->coordToPixel(low) - slope * warp(low)};
}

QPen penOf(const Series& series) {
    constexpr std::array dashes{Qt::SolidLine, Qt::DashLine, Qt::DashDotLine};
    return {colorOf(series), series.style == Style::Level ? 1.0 : 2.0, dashes.at(static_cast<std::size_t>(series.dash)),
            Qt::FlatCap, Qt::RoundJoin};
}

QPixmap stampOf(const Series& series, qreal pixelRatio) {
    QPixmap stamp(QSize(stampSize, stampSize) * pixelRatio);
    stamp.setDevicePixelRatio(pixelRatio);
    stamp.fill(Qt::transparent);
    QPainter painter(&stamp);
    paintSample(painter, series, QPointF(stampSize, stampSize) / 2);
    return stamp;
}

} // namespace

QColor colorOf(const Series& series) {
    const Colors& all = colors();
    const std::array inks{all.accent, all.orange, all.teal, all.violet, all.text, all.muted};
    QColor color = inks.at(static_cast<std::size_t>(series.ink));
    // A muted bar is pale, so that its error bar shows against it.
    const bool pale = series.style == Style::Bars && series.ink == analysis::Ink::Muted;
    color.setAlphaF(pale ? 0.45F : series.isCloud() && series.style != Style::Crosses ? 0.7F : 1.0F);
    return color;
}

void paintSample(QPainter& painter, const Series& series, QPointF at) {
    painter.setRenderHint(QPainter::Antialiasing, !series.isLine());
    const bool hollow = series.style == Style::Rings || series.style == Style::Crosses;
    painter.setPen(hollow ? QPen(colorOf(series), 1.5) : QPen(Qt::NoPen));
    painter.setBrush(hollow ? QBrush() : QBrush(colorOf(series)));
    switch (series.style) {
    case Style::Dots:
    case Style::Rings:
        painter.drawEllipse(at, hollow ? 4.5 : 2.8, hollow ? 4.5 : 2.8);
        break;
    case Style::Diamonds:
        painter.drawPolygon(QPolygonF({{0, -4}, {4, 0}, {0, 4}, {-4, 0}}).translated(at));
        break;
    case Style::Stars: {
        QPolygonF star;
        for (int corner = 0; corner < 10; ++corner) {
            star << at + QLineF::fromPolar(corner % 2 == 0 ? 7.5 : 3.4, 90 + 36 * corner).p2();
        }
        painter.setPen(colors().text);
        painter.drawPolygon(star);
        break;
    }
    case Style::Crosses:
        painter.drawLine(QLineF(-3, -3, 3, 3).translated(at));
        painter.drawLine(QLineF(-3, 3, 3, -3).translated(at));
        break;
    case Style::Bars:
        painter.drawRect(QRectF(-5, -5, 10, 10).translated(at));
        break;
    default:
        painter.setPen(penOf(series));
        painter.drawLine(QLineF(-8, 0, 8, 0).translated(at));
    }
}

/// Where the points of a series lie.
struct ChartMarks::Projection {
    QRectF area;
    AxisScale x, y;

    QPointF operator()(const ChartPoint& point) const { return {x(point.x), y(point.y)}; }

    /// The area with a pixel for each bin, inked where a point lies.
    QImage binned(std::span<const ChartPoint> points, QRgb ink) const {
        const int columns = static_cast<int>(area.width()) / binSize + 1;
        const int rows = static_cast<int>(area.height()) / binSize + 1;
        const AxisScale across{x.logarithmic, x.slope / binSize, (x.offset - area.left()) / binSize};
        const AxisScale down{y.logarithmic, y.slope / binSize, (y.offset - area.top()) / binSize};
        QImage image(columns, rows, QImage::Format_ARGB32_Premultiplied);
        image.fill(Qt::transparent);
        auto* bins = reinterpret_cast<QRgb*>(image.bits());
        const QRgb premultiplied = qPremultiply(ink);
        for (const ChartPoint& point : points) {
            const double column = across(point.x), row = down(point.y);
            if (column >= 0 && column < columns && row >= 0 && row < rows) {
                bins[static_cast<int>(row) * columns + static_cast<int>(column)] = premultiplied;
            }
        }
        return image;
    }
};

ChartMarks::Projection ChartMarks::projectionOf(Style style) const {
    const QRectF plot = parentPlot()->axisRect()->rect();
    const AxisScale across = scaleOf(parentPlot()->xAxis);
    if (style != Style::Crosses) {
        return {plot, across, scaleOf(parentPlot()->yAxis)};
    }
    if (chart->lanes.empty()) {
        return {plot, across, {.offset = plot.bottom() - 5}};
    }
    const QRectF strip(plot.left(), plot.bottom() + gapAboveLanes, plot.width(),
                       laneMargins().height() - gapAboveLanes);
    const double lane = (strip.height() - 4) / static_cast<double>(chart->lanes.size());
    return {strip, across, {false, lane, strip.top() + 2 + lane / 2}};
}

std::span<const ChartPoint> ChartMarks::pointsBetween(const Series& series, double left, double right) const {
    // Along an axis of trials or of time spent, a cloud is sorted, and zooming in must not cost a look at every trial.
    const analysis::Quantity along = chart->x.quantity;
    if (!series.isCloud() || (along != analysis::Quantity::Count && along != analysis::Quantity::Wait)) {
        return series.points;
    }
    const AxisScale across = scaleOf(parentPlot()->xAxis);
    const auto pixelOf = [&across](const ChartPoint& point) { return across(point.x); };
    const auto first = std::ranges::lower_bound(series.points, left, {}, pixelOf);
    return {first, std::ranges::upper_bound(first, series.points.end(), right, {}, pixelOf)};
}

QFont ChartMarks::laneFont() const {
    QFont font = parentPlot()->font();
    font.setPointSizeF(font.pointSizeF() * (chart->lanes.size() > 1 ? 0.85 : 1));
    return font;
}

QSize ChartMarks::laneMargins() const {
    const QFontMetrics metrics(laneFont());
    QSize margins(0, chart->lanes.empty() ? 0 : gapAboveLanes + 4);
    for (const std::string& lane : chart->lanes) {
        margins = {std::max(margins.width(), metrics.horizontalAdvance(qtText(lane)) + 10),
                   margins.height() + metrics.ascent() + 1};
    }
    return margins;
}

void ChartMarks::draw(QCPPainter* painter) {
    // Before its first layout the plot may have a negative width.
    if (parentPlot()->axisRect()->rect().isEmpty()) {
        return;
    }
    drawLanes(*painter);
    painter->setFont(parentPlot()->font());
    for (const Series& series : chart->series) {
        painter->save();
        painter->setClipRect(projectionOf(series.style).area);
        if (series.style == Style::Bars) {
            drawBars(*painter, series);
        } else if (series.isLine()) {
            drawLine(*painter, series);
        } else {
            drawMarks(*painter, series);
        }
        painter->restore();
    }
    painter->setClipRect(parentPlot()->axisRect()->rect().adjusted(0, 0, 0, laneMargins().height()));
    painter->setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(colors().surface, 4), QPen(colors().text, 1.8)}) {
        painter->setPen(pen);
        if (const std::optional<QPointF> pixel = pixelOfTrial(selected)) {
            painter->drawEllipse(*pixel, 7, 7);
        }
        if (const std::optional<QPointF> pixel = pixelOfTrial(compared)) {
            painter->drawRect(QRectF(-6, -6, 12, 12).translated(*pixel));
        }
    }
    const QRect words =
        painter->boundingRect(parentPlot()->axisRect()->rect(), Qt::AlignCenter, qtText(chart->emptyText));
    if (!chart->emptyText.empty()) {
        painter->fillRect(words.adjusted(-8, -4, 8, 4), colors().surface);
        painter->setPen(colors().muted);
        painter->drawText(words, Qt::AlignCenter, qtText(chart->emptyText));
    }
}

void ChartMarks::drawLanes(QPainter& painter) const {
    const Projection strip = projectionOf(Style::Crosses);
    if (!chart->lanes.empty()) {
        painter.fillRect(strip.area, colors().window);
    }
    painter.setFont(laneFont());
    painter.setPen(colors().muted);
    for (int lane = 0; lane < std::ssize(chart->lanes); ++lane) {
        painter.drawText(QRectF(0, strip.y(lane) - 20, strip.area.left() - 6, 40), Qt::AlignRight | Qt::AlignVCenter,
                         qtText(chart->lanes[lane]));
    }
}

void ChartMarks::drawMarks(QCPPainter& painter, const Series& series) const {
    const Projection project = projectionOf(series.style);
    const std::span<const ChartPoint> points = pointsBetween(series, project.area.left(), project.area.right());
    std::vector<QPointF> visible;
    for (const ChartPoint& point : points) {
        if (const QPointF pixel = project(point); project.area.contains(pixel)) {
            visible.push_back(pixel);
        }
        if (visible.size() > mostStamps) {
            const QImage image = project.binned(points, colorOf(series).rgba());
            painter.setRenderHint(QPainter::Antialiasing, false);
            painter.drawImage(QRectF(project.area.topLeft(), image.size() * binSize), image);
            return;
        }
    }
    // A picture that is being saved gets shapes, which are sharp at any size.
    const bool stamps = series.isCloud() && !painter.modes().testFlag(QCPPainter::pmNoCaching);
    const QPixmap stamp = stampOf(series, parentPlot()->bufferDevicePixelRatio());
    for (const QPointF& mark : visible) {
        stamps ? painter.drawPixmap(mark.toPoint() - QPoint(stampSize, stampSize) / 2, stamp)
               : paintSample(painter, series, mark);
    }
}

void ChartMarks::drawLine(QPainter& painter, const Series& series) const {
    const Projection project = projectionOf(series.style);
    QPolygonF line;
    for (const ChartPoint& point : series.points) {
        const QPointF pixel = project(point);
        if (series.style == Style::Level) {
            line << QPointF(project.area.left(), pixel.y()) << QPointF(project.area.right(), pixel.y());
            continue;
        }
        if (series.style == Style::Steps && !line.isEmpty()) {
            line << QPointF(pixel.x(), line.back().y());
        }
        line << pixel;
    }
    painter.setRenderHint(QPainter::Antialiasing, series.style == Style::Line);
    painter.setPen(penOf(series));
    painter.drawPolyline(line);
}

void ChartMarks::drawBars(QPainter& painter, const Series& series) const {
    const Projection project = projectionOf(series.style);
    const double half = std::min(std::abs(project.y.slope) * chart->barThickness, 24.0) / 2;
    painter.setPen(QPen(colors().text, 1));
    for (std::size_t index = 0; index < series.points.size(); ++index) {
        const ChartPoint& point = series.points[index];
        const QPointF end = project(point);
        painter.fillRect(QRectF(QPointF(project.x(0), end.y() - half), end + QPointF(0, half)), colorOf(series));
        const double low = project.x(std::max(point.x - point.error, 0.0)), high = project.x(point.x + point.error);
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
    for (const Series& series : chart->series) {
        const Projection project = projectionOf(series.style);
        const bool bars = series.style == Style::Bars;
        for (const ChartPoint& point : pointsBetween(series, pixel.x() - nearest, pixel.x() + nearest)) {
            if (series.isLine() || (!bars && std::abs(project.x(point.x) - pixel.x()) > nearest)) {
                continue;
            }
            const double distance = bars ? 20 * std::abs((project.y(point.y) - pixel.y()) / project.y.slope)
                                         : QLineF(project(point), pixel).length();
            if (distance <= nearest && (bars || project.area.contains(project(point)))) {
                nearest = distance;
                hit = {&point,
                       series.labels.empty() ? QString() : qtText(series.labels[&point - series.points.data()])};
            }
        }
    }
    return hit;
}

std::optional<QPointF> ChartMarks::pixelOfTrial(std::int64_t id) const {
    for (const Series& series : chart->series) {
        if (const ChartPoint* point = series.markOf(id)) {
            return projectionOf(series.style)(*point);
        }
    }
    return std::nullopt;
}

} // namespace tw::ui
