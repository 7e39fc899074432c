#include "ui/analysis/parallel_canvas.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QHelpEvent>
#include <QMouseEvent>
#include <QPaintEngine>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tw::ui {
namespace {

constexpr double axisReach = 8;

QPen linePen(const analysis::ParallelLine& line) {
    const float weight = line.speed * line.speed * line.speed;
    const QColor slow = colors().muted, fast = colors().accent;
    const QColor color =
        QColor::fromRgbF(std::lerp(slow.redF(), fast.redF(), weight), std::lerp(slow.greenF(), fast.greenF(), weight),
                         std::lerp(slow.blueF(), fast.blueF(), weight), std::lerp(0.16F, 0.75F, weight));
    QColor faint = colors().line;
    faint.setAlphaF(0.45F);
    // Qt draws a line of one device pixel many times faster than any other.
    return {line.brushed ? color : faint, 0};
}

} // namespace

ParallelCanvas::ParallelCanvas() {
    named(this, "parallelCanvas", "Parallel coordinates");
    setAccessibleDescription("Left and right choose an axis. Up and down brush its values in turn, and Delete stops.");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumHeight(100);
}

void ParallelCanvas::setPlot(std::shared_ptr<const analysis::ParallelPlot> plot) {
    const int before = axisCount();
    plot_ = std::move(plot);
    lines_ = {};
    dragged_ = axisCount() == before ? dragged_ : -1;
    active_ = std::max(std::min(active_, axisCount() - 1), 0);
    update();
}

void ParallelCanvas::setSelectedTrial(std::int64_t id) {
    selected_ = id;
    update();
}

double ParallelCanvas::gap() const {
    return (width() - 6.0 * fontMetrics().height()) / std::max(axisCount() - 1, 1);
}

bool ParallelCanvas::staggersTitles() const {
    return std::ranges::any_of(plot_->axes(), [this](const analysis::ParallelAxis& axis) {
        return fontMetrics().horizontalAdvance(qtText(axis.title)) > gap() - 6;
    });
}

QRectF ParallelCanvas::area() const {
    const double line = fontMetrics().height();
    return QRectF(rect()).adjusted(3 * line, (staggersTitles() ? 2 : 1) * line + 8, -3 * line, -8);
}

QPointF ParallelCanvas::pixelOf(int axis, double height) const {
    const QRectF box = area();
    return {box.left() + axis * gap(), box.bottom() - height * box.height()};
}

double ParallelCanvas::heightAt(double y) const {
    return std::clamp((area().bottom() - y) / area().height(), 0.0, 1.0);
}

int ParallelCanvas::axisNear(QPointF pixel) const {
    const auto axis = static_cast<int>(std::lround((pixel.x() - area().left()) / gap()));
    return axis >= 0 && axis < axisCount() && std::abs(pixelOf(axis, 0).x() - pixel.x()) <= axisReach ? axis : -1;
}

std::int64_t ParallelCanvas::trialNear(QPointF pixel) const {
    const QRectF box = area();
    const double position = (pixel.x() - box.left()) / gap();
    if (position < 0 || position >= axisCount() - 1) {
        return 0;
    }
    const auto left = static_cast<std::size_t>(position);
    double nearest = 6;
    std::int64_t trial = 0;
    for (const analysis::ParallelLine& line : plot_->lines()) {
        const double from = line.heights[left] * box.height(), to = line.heights[left + 1] * box.height();
        const double above = box.bottom() - std::lerp(from, to, position - static_cast<double>(left)) - pixel.y();
        // Of lines that coincide, the fastest comes last.
        if (const double distance = std::abs(above) * gap() / std::hypot(gap(), to - from);
            line.brushed && distance <= nearest) {
            nearest = distance;
            trial = line.trial;
        }
    }
    return trial;
}

QPolygonF ParallelCanvas::polygonOf(const analysis::ParallelLine& line, const QRectF& box) const {
    QPolygonF polygon;
    const double step = box.width() / std::max(axisCount() - 1, 1);
    for (const float height : line.heights) {
        polygon << QPointF(box.left() + static_cast<double>(polygon.size()) * step,
                           box.bottom() - height * box.height());
    }
    return polygon;
}

void ParallelCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (!plot_) {
        return;
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    if (painter.paintEngine()->type() == QPaintEngine::Raster) {
        painter.drawImage(0, 0, pictureOfLines(painter.deviceTransform().m11()));
    } else {
        paintAllLines(painter);
    }
    paintStressedLines(painter);
    for (int axis = 0; axis < axisCount(); ++axis) {
        paintAxis(painter, axis);
        paintTicks(painter, axis);
    }
}

void ParallelCanvas::paintAllLines(QPainter& painter) const {
    const QRectF box = area();
    for (const analysis::ParallelLine& line : plot_->lines()) {
        painter.setPen(linePen(line));
        painter.drawPolyline(polygonOf(line, box));
    }
}

const QImage& ParallelCanvas::pictureOfLines(qreal pixelRatio) {
    if (lines_.size() != size() * pixelRatio) {
        lines_ = QImage(size() * pixelRatio, QImage::Format_ARGB32_Premultiplied);
        lines_.setDevicePixelRatio(pixelRatio);
        lines_.fill(colors().surface);
        QPainter painter(&lines_);
        painter.setRenderHint(QPainter::Antialiasing);
        paintAllLines(painter);
    }
    return lines_;
}

void ParallelCanvas::paintStressedLines(QPainter& painter) const {
    const QRectF box = area();
    const auto stress = [&](const analysis::ParallelLine& line, const QColor& color) {
        for (const auto& [ink, width] : {std::pair(colors().surface, 4.5), std::pair(color, 2.2)}) {
            painter.setPen(QPen(ink, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
            painter.drawPolyline(polygonOf(line, box));
        }
    };
    if (!plot_->lines().empty() && plot_->lines().back().brushed) {
        stress(plot_->lines().back(), colors().accent);
    }
    if (const auto line = plot_->lineOfTrial(selected_)) {
        stress(*line, colors().text);
    }
}

void ParallelCanvas::paintAxis(QPainter& painter, int axis) const {
    const analysis::ParallelAxis& shown = plot_->axes()[axis];
    const bool active = usesKeys_ && hasFocus() && axis == active_;
    painter.setPen(active ? QPen(colors().accent, 3) : QPen(colors().muted, 1));
    painter.drawLine(pixelOf(axis, 0), pixelOf(axis, 1));

    const auto brushed =
        axis == dragged_ ? analysis::Range{heightAt(pressedAt_.y()), heightAt(draggedTo_.y())} : shown.brushed;
    if (brushed) {
        QColor wash = colors().text;
        wash.setAlphaF(0.15F);
        painter.setPen(QPen(colors().text, 1.2));
        painter.setBrush(wash);
        const QPointF side(axisReach + 2, 0);
        painter.drawRect(QRectF(pixelOf(axis, brushed->high) - side, pixelOf(axis, brushed->low) + side).normalized());
    }

    const int line = fontMetrics().height();
    const bool staggered = staggersTitles();
    const int room = static_cast<int>(gap() * (staggered ? 2 : 1)) - 6;
    const QString title = fontMetrics().elidedText(qtText(shown.title).simplified(), Qt::ElideMiddle, room);
    const double length = fontMetrics().horizontalAdvance(title) + 2;
    const double left = std::max(std::min(pixelOf(axis, 0).x() - length / 2, width() - length), 0.0);
    painter.setPen(colors().text);
    painter.drawText(QRectF(left, staggered && axis % 2 == 1 ? line : 0, length, line), Qt::AlignCenter, title);
}

void ParallelCanvas::paintTicks(QPainter& painter, int axis) const {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    const QFontMetrics metrics(small);
    painter.save();
    painter.setFont(small);
    const bool isLast = axis + 1 == axisCount();
    const int room = static_cast<int>(axis == 0 || isLast ? std::min(gap() - 6, 2 * area().left()) : gap() - 6);
    const QPointF foot = pixelOf(axis, 0);
    const double length = area().height();
    double lastY = height() + metrics.height();
    for (const auto& [tickHeight, label] : plot_->axes()[axis].ticks) {
        const double y = foot.y() - tickHeight * length;
        if (lastY - y < metrics.height() * 1.4) {
            continue;
        }
        lastY = y;
        const QString text =
            isLast ? qtText(label) : metrics.elidedText(qtText(label).simplified(), Qt::ElideMiddle, room);
        QRectF box(0, 0, metrics.horizontalAdvance(text) + 5, metrics.height() - 1);
        box.moveCenter({foot.x() + (isLast ? box.width() / 2 + axisReach : 0), y});
        box.moveRight(std::min<double>(box.right(), width()));
        QColor backing = colors().surface;
        backing.setAlphaF(0.88F);
        painter.setPen(Qt::NoPen);
        painter.setBrush(backing);
        painter.drawRoundedRect(box, 3, 3);
        painter.setPen(colors().text);
        painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
    }
    painter.restore();
}

double ParallelCanvas::bandOf(int axis) const {
    return 1.0 / (plot_->knobOfAxis(axis) ? std::max<double>(std::ssize(plot_->axes()[axis].ticks), 1) : 10);
}

void ParallelCanvas::brushBandAt(int axis, double height) {
    const double band = bandOf(axis), bands = std::round(1 / band);
    const double index = std::clamp(std::floor(height * bands), 0.0, bands - 1);
    emit brushed(axis, index / bands, (index + 1) / bands);
}

void ParallelCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        usesKeys_ = false;
        pressedAt_ = draggedTo_ = event->position();
        dragged_ = axisNear(pressedAt_);
    }
}

void ParallelCanvas::mouseMoveEvent(QMouseEvent* event) {
    setCursor(dragged_ >= 0 || axisNear(event->position()) >= 0 ? Qt::SizeVerCursor : Qt::ArrowCursor);
    if (dragged_ >= 0) {
        draggedTo_ = event->position();
        update();
    }
}

void ParallelCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    const int axis = std::exchange(dragged_, -1);
    const double from = heightAt(pressedAt_.y()), to = heightAt(event->position().y());
    if (axis < 0) {
        emit trialClicked(trialNear(event->position()));
    } else if (std::abs(event->position().y() - pressedAt_.y()) > 3) {
        emit brushed(axis, from, to);
    } else if (const auto old = plot_->axes()[axis].brushed; old && to >= old->low && to <= old->high) {
        emit brushCleared(axis);
    } else {
        brushBandAt(axis, to);
    }
    update();
}

void ParallelCanvas::keyPressEvent(QKeyEvent* event) {
    const std::optional<analysis::Range> old = plot_->axes()[active_].brushed;
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        active_ = std::clamp(active_ + (event->key() == Qt::Key_Left ? -1 : 1), 0, axisCount() - 1);
        break;
    case Qt::Key_Up:
        brushBandAt(active_, old ? old->high + bandOf(active_) / 2 : 0);
        break;
    case Qt::Key_Down:
        brushBandAt(active_, old ? old->low - bandOf(active_) / 2 : 1);
        break;
    case Qt::Key_Delete:
    case Qt::Key_Backspace:
        emit brushCleared(active_);
        break;
    default:
        QWidget::keyPressEvent(event);
        return;
    }
    usesKeys_ = true;
    update();
}

bool ParallelCanvas::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        lines_ = {};
    } else if (event->type() == QEvent::FocusIn) {
        usesKeys_ = static_cast<QFocusEvent*>(event)->reason() != Qt::MouseFocusReason;
    } else if (event->type() == QEvent::ToolTip && plot_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const int axis = axisNear(help->pos());
        const QString text = axis >= 0 ? qtText(plot_->axes()[axis].title) : describe_(trialNear(help->pos()));
        showToolTip(event, text, this);
        return true;
    }
    return QWidget::event(event);
}

} // namespace tw::ui
