#include "ui/plots/scatter.h"

#include "ui/common/theme.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw::ui {
namespace {

constexpr int stampSize = 12;
constexpr double reach = 9;
constexpr std::size_t mostStamps = 4000;
constexpr int binSize = 3;

QColor colorOf(Mark mark) {
    QColor color = mark == Mark::Failure    ? colors().failure
                   : mark == Mark::Shortcut ? colors().shortcut
                                            : colors().accent;
    color.setAlpha(mark == Mark::Failure ? 255 : 185);
    return color;
}

/// From values to bins along one axis. QCPAxis::coordToPixel would decide the same things anew for every point.
class Binning {
public:
    Binning(const QCPAxis* axis, int origin) : logarithmic_(axis->scaleType() == QCPAxis::stLogarithmic) {
        const QCPRange range = axis->range();
        const double first = (axis->coordToPixel(range.lower) - origin) / binSize;
        const double last = (axis->coordToPixel(range.upper) - origin) / binSize;
        scale_ = (last - first) / (warped(range.upper) - warped(range.lower));
        offset_ = first - scale_ * warped(range.lower);
    }

    double operator()(double value) const { return offset_ + scale_ * warped(value); }

private:
    double warped(double value) const { return logarithmic_ ? std::log(value) : value; }

    bool logarithmic_;
    double scale_ = 1;
    double offset_ = 0;
};

} // namespace

Scatter::Scatter(QCPAxisRect* area, const std::vector<PlotPoint>* points)
    : QCPLayerable(area->parentPlot(), "main", area), area_(area), xAxis_(area->axis(QCPAxis::atBottom)),
      yAxis_(area->axis(QCPAxis::atLeft)), points_(points) {}

void Scatter::drawMark(QPainter& painter, Mark mark) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(colorOf(mark));
    painter.setPen(mark == Mark::Failure ? QPen(colorOf(mark), 1.6) : QPen(Qt::NoPen));
    if (mark == Mark::Failure) {
        painter.drawLines(QList<QLineF>{{-3, -3, 3, 3}, {-3, 3, 3, -3}});
    } else if (mark == Mark::Shortcut) {
        painter.drawPolygon(QPolygonF({{0, -4}, {4, 0}, {0, 4}, {-4, 0}}));
    } else {
        painter.drawEllipse(QPointF(), 2.8, 2.8);
    }
}

void Scatter::drawStar(QPainter& painter) {
    QPolygonF star;
    for (int corner = 0; corner < 10; ++corner) {
        star << QLineF::fromPolar(corner % 2 == 0 ? 7.5 : 3.4, 90 + 36 * corner).p2();
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors().text, 1));
    painter.setBrush(colors().accent);
    painter.drawPolygon(star);
}

QPixmap Scatter::stamp(Mark mark, qreal pixelRatio) {
    QPixmap pixmap(QSize(stampSize, stampSize) * pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.translate(stampSize / 2.0, stampSize / 2.0);
    drawMark(painter, mark);
    return pixmap;
}

QPointF Scatter::pixelOf(const PlotPoint& point) const {
    return {xAxis_->coordToPixel(point.x), yAxis_->coordToPixel(point.y)};
}

std::span<const PlotPoint> Scatter::pointsBetween(double leftPixel, double rightPixel) const {
    const auto firstFrom = [this](double pixel) {
        return std::partition_point(points_->begin(), points_->end(),
                                    [x = xAxis_->pixelToCoord(pixel)](const PlotPoint& point) { return point.x < x; });
    };
    // Before its first layout the plot may have a negative width, and then its axis runs backwards.
    const auto first = firstFrom(leftPixel);
    return {first, std::max(first, firstFrom(rightPixel))};
}

int Scatter::trialNear(QPointF pixel) const {
    int nearest = -1;
    if (realVisibility() && area_->rect().contains(pixel.toPoint())) {
        double least = reach;
        for (const PlotPoint& point : pointsBetween(pixel.x() - reach, pixel.x() + reach)) {
            if (const double distance = QLineF(pixel, pixelOf(point)).length(); distance < least) {
                least = distance;
                nearest = point.trial;
            }
        }
    }
    return nearest;
}

std::optional<QPointF> Scatter::pixelOfTrial(int trial) const {
    const auto found = std::partition_point(points_->begin(), points_->end(),
                                            [trial](const PlotPoint& point) { return point.trial < trial; });
    return found != points_->end() && found->trial == trial ? std::optional(pixelOf(*found)) : std::nullopt;
}

void Scatter::draw(QCPPainter* painter) {
    const auto visible = pointsBetween(area_->left() - reach, area_->right() + reach);
    if (visible.size() > mostStamps) {
        drawBinned(painter, visible);
    } else {
        drawStamps(painter, visible);
    }
    for (const int winner : winners_) {
        if (const auto pixel = pixelOfTrial(winner)) {
            painter->save();
            painter->translate(*pixel);
            drawStar(*painter);
            painter->restore();
        }
    }
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(QPen(colors().text, 1.6));
    painter->setBrush(Qt::NoBrush);
    if (const auto pixel = pixelOfTrial(selected_)) {
        painter->drawEllipse(*pixel, 6.5, 6.5);
    }
    if (const auto pixel = pixelOfTrial(compared_)) {
        painter->drawRect(QRectF(*pixel - QPointF(6, 6), QSizeF(12, 12)));
    }
}

void Scatter::drawStamps(QCPPainter* painter, std::span<const PlotPoint> points) const {
    // A picture that is being saved gets shapes, which are sharp at any size.
    if (painter->modes().testAnyFlags(QCPPainter::pmNoCaching | QCPPainter::pmVectorized)) {
        for (const PlotPoint& point : points) {
            painter->save();
            painter->translate(pixelOf(point));
            drawMark(*painter, point.mark);
            painter->restore();
        }
        return;
    }
    const qreal ratio = mParentPlot->devicePixelRatioF();
    const std::array stamps{stamp(Mark::Direct, ratio), stamp(Mark::Shortcut, ratio), stamp(Mark::Failure, ratio)};
    for (const PlotPoint& point : points) {
        painter->drawPixmap(pixelOf(point) - QPointF(stampSize, stampSize) / 2,
                            stamps[static_cast<std::size_t>(point.mark)]);
    }
}

void Scatter::drawBinned(QCPPainter* painter, std::span<const PlotPoint> points) const {
    const QRect area = area_->rect();
    QImage image(area.width() / binSize + 1, area.height() / binSize + 1, QImage::Format_ARGB32);
    if (image.isNull()) {
        return;
    }
    image.fill(Qt::transparent);
    const std::array inks{colorOf(Mark::Direct).rgba(), colorOf(Mark::Shortcut).rgba(), colorOf(Mark::Failure).rgba()};
    const int width = image.width();
    const int height = image.height();
    auto* bins = reinterpret_cast<QRgb*>(image.bits());
    const Binning column(xAxis_, area.left());
    const Binning row(yAxis_, area.top());
    for (const PlotPoint& point : points) {
        const QPointF bin(column(point.x), row(point.y));
        if (bin.x() >= 0 && bin.x() < width && bin.y() >= 0 && bin.y() < height) {
            bins[static_cast<int>(bin.y()) * width + static_cast<int>(bin.x())] =
                inks[static_cast<std::size_t>(point.mark)];
        }
    }
    painter->drawImage(QRect(area.topLeft(), image.size() * binSize), image);
}

} // namespace tw::ui
