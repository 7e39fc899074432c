#include "ui/analysis/heat_canvas.h"

#include "engine/results/charts/wording.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tw::ui {
namespace {

/// One hue whose lightness alone carries the value, so it reads the same to everyone, and in print.
QColor heatColor(double heat) {
    const bool isDark = colors().surface.lightness() < 128;
    const QColor cold = colors().accentWash, hot = isDark ? colors().accent.lighter(125) : colors().accent.darker(135);
    const auto mix = [heat](int from, int to) { return qRound(from + heat * (to - from)); };
    return {mix(cold.red(), hot.red()), mix(cold.green(), hot.green()), mix(cold.blue(), hot.blue())};
}

/// Whichever of black and white has the more contrast, which is never under 4.5 to 1.
QColor inkOn(const QColor& paper) {
    const auto linear = [](float channel) { return std::pow((channel + 0.055) / 1.055, 2.4); };
    const double luminance =
        0.2126 * linear(paper.redF()) + 0.7152 * linear(paper.greenF()) + 0.0722 * linear(paper.blueF());
    return luminance > 0.179 ? Qt::black : Qt::white;
}

QString heatLabel(const KnobValue& value) {
    return qtText(analysis::labelOf(value)).simplified();
}

void drawFitted(QPainter& painter, const QRect& box, Qt::Alignment alignment, const QString& text) {
    painter.drawText(box, alignment.toInt(), painter.fontMetrics().elidedText(text, Qt::ElideMiddle, box.width()));
}

void paintUntried(QPainter& painter, const QRect& box) {
    painter.setPen(QPen(colors().muted, 1, Qt::DotLine));
    painter.drawRect(box.adjusted(0, 0, -1, -1));
}

void paintFailed(QPainter& painter, const QRect& box, const QString& text) {
    painter.fillRect(box, colors().failureWash);
    painter.setPen(colors().failure);
    painter.drawText(box, Qt::AlignCenter, painter.fontMetrics().horizontalAdvance(text) < box.width() ? text : "×");
}

void paintFailureCorner(QPainter& painter, const QRect& box) {
    painter.save();
    painter.setPen(colors().surface);
    painter.setBrush(colors().orange);
    painter.drawPolygon(QPolygon({{-9, -1}, {1, -1}, {1, 9}}).translated(box.topRight()));
    painter.restore();
}

void paintHeatCell(QPainter& painter, const QRect& box, const analysis::HeatMap& map, const analysis::HeatCell& cell) {
    if (!cell.timed()) {
        cell.trials == 0 ? paintUntried(painter, box) : paintFailed(painter, box, "× failed");
        return;
    }
    const QColor paper = heatColor(map.heatOf(cell));
    painter.fillRect(box, paper);
    if (cell.failures > 0) {
        paintFailureCorner(painter, box);
    }
    painter.save();
    QFont font = painter.font();
    font.setBold(cell.seconds == map.bestSeconds);
    const QString text = roundedText(map.unit.valueOf(cell.seconds));
    // A number with digits cut off would be another number, so it shrinks instead.
    font.setPointSizeF(font.pointSizeF() *
                       std::clamp((box.width() - 2.0) / QFontMetrics(font).horizontalAdvance(text), 0.3, 1.0));
    painter.setFont(font);
    painter.setPen(inkOn(paper));
    painter.drawText(box, Qt::AlignCenter, text);
    painter.restore();
}

} // namespace

HeatCanvas::HeatCanvas() {
    named(this, "heatCanvas", "Heat map. The arrow keys select the best trial of a cell.");
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(60);
}

void HeatCanvas::setMap(analysis::HeatMap map, bool filtered) {
    emptyCellText_ = filtered ? "None in the filter" : "Not tried";
    map_ = std::move(map);
    widestRowLabel_ = 0;
    for (const KnobValue& value : map_.rows.values) {
        widestRowLabel_ = std::max(widestRowLabel_, fontMetrics().horizontalAdvance(heatLabel(value)) + 2);
    }
    cursor_ = cursor_.x() < columns() && cursor_.y() < rows() ? cursor_ : QPoint();
    marked_.reset();
    update();
}

void HeatCanvas::markConfig(const Config& config) {
    const auto positionOn = [&config](const analysis::HeatAxis& axis) {
        const auto setting = std::ranges::find(config, axis.knob, &Config::value_type::first);
        const KnobValue value = setting == config.end() ? KnobValue("(none)") : setting->second;
        return static_cast<int>(std::ranges::find(axis.values, value) - axis.values.begin());
    };
    const QPoint cell(positionOn(map_.columns), positionOn(map_.rows));
    const std::optional<QPoint> mark =
        !config.empty() && cell.x() < columns() && cell.y() < rows() ? std::optional(cell) : std::nullopt;
    if (std::exchange(marked_, mark) != mark) {
        cursor_ = mark.value_or(cursor_);
    }
    update();
}

QRect HeatCanvas::grid() const {
    const int line = fontMetrics().height();
    return rect().adjusted(line + 10 + std::min(widestRowLabel_, 7 * line), 2, -4, -3 * line - 8);
}

QRect HeatCanvas::areaOf(QPoint cell) const {
    const QRect all = grid();
    const auto corner = [&](QPoint at) {
        return all.topLeft() + QPoint(all.width() * at.x() / columns(), all.height() * at.y() / rows());
    };
    return {corner(cell), corner(cell + QPoint(1, 1)) - QPoint(3, 3)};
}

std::optional<QPoint> HeatCanvas::cellAt(QPoint pixel) const {
    const QRect all = grid();
    if (map_.cells.empty() || all.isEmpty() || !all.contains(pixel)) {
        return std::nullopt;
    }
    const QPoint within = pixel - all.topLeft();
    return QPoint(within.x() * columns() / all.width(), within.y() * rows() / all.height());
}

QString HeatCanvas::describe(QPoint cell) const {
    const analysis::HeatCell& found = map_.at(cell.x(), cell.y());
    const QString place = qtText(map_.columns.knob) + '=' + heatLabel(map_.columns.values[cell.x()]) + ", " +
                          qtText(map_.rows.knob) + '=' + heatLabel(map_.rows.values[cell.y()]) + '\n';
    if (!found.timed()) {
        return place +
               (found.trials == 0 ? emptyCellText_ : countText(found.trials, "failed trial") + ", and no other");
    }
    return place +
           QString("%1 in trial %2, the best of %3")
               .arg(scoreText(map_.unit.score(found.seconds)), QString::number(found.trial), countText(found.trials)) +
           (found.failures > 0 ? "; " + countText(found.failures) + " failed" : "");
}

void HeatCanvas::choose(QPoint cell, Qt::KeyboardModifiers modifiers) {
    cursor_ = cell;
    setAccessibleDescription(describe(cell));
    update();
    if (const std::int64_t trial = map_.at(cell.x(), cell.y()).trial; trial != 0) {
        emit trialChosen(trial, modifiers);
    }
}

void HeatCanvas::paintAxes(QPainter& painter) const {
    const int line = fontMetrics().height();
    const QRect all = grid();
    painter.setPen(colors().muted);
    for (int column = 0; column < columns(); ++column) {
        const QRect box = areaOf({column, 0});
        drawFitted(painter, {box.left(), all.bottom() + 1, box.width(), line}, Qt::AlignCenter,
                   heatLabel(map_.columns.values[column]));
    }
    for (int row = 0; row < rows(); ++row) {
        const QRect box = areaOf({0, row});
        drawFitted(painter, {line + 4, box.top() - 2, all.left() - line - 10, box.height() + 4},
                   Qt::AlignRight | Qt::AlignVCenter, heatLabel(map_.rows.values[row]));
    }
    drawFitted(painter, {all.left(), all.bottom() + 1 + line, all.width(), line}, Qt::AlignCenter,
               qtText(map_.columns.knob).simplified());
    painter.save();
    painter.rotate(-90);
    drawFitted(painter, {-all.bottom(), 0, all.height(), line}, Qt::AlignCenter, qtText(map_.rows.knob).simplified());
    painter.restore();
}

void HeatCanvas::paintScale(QPainter& painter) const {
    const int line = fontMetrics().height(), top = height() - line - 1;
    int left = 0;
    const auto swatch = [&](int width) { return QRect(std::exchange(left, left + width + 5), top, width, line); };
    const auto words = [&](const QString& text, int gap) {
        painter.setPen(colors().muted);
        painter.drawText(swatch(fontMetrics().horizontalAdvance(text) + gap), Qt::AlignVCenter, text);
    };
    if (map_.bestSeconds > 0) {
        words(roundedText(map_.unit.valueOf(map_.worstSeconds)), 1);
        const QRect bar = swatch(5 * line);
        for (int x = 0; x < bar.width(); ++x) {
            painter.fillRect(bar.left() + x, top + 2, 1, line - 4, heatColor(x / (bar.width() - 1.0)));
        }
        words(scoreText(map_.unit.score(map_.bestSeconds)), 12);
    }
    const auto any = [this](const auto& holds) { return std::ranges::any_of(map_.cells, holds); };
    if (any([](const analysis::HeatCell& cell) { return cell.trials == 0; })) {
        paintUntried(painter, swatch(line));
        words(emptyCellText_, 12);
    }
    if (any([](const analysis::HeatCell& cell) { return cell.trials > 0 && !cell.timed(); })) {
        paintFailed(painter, swatch(line), "×");
        words("All failed", 12);
    }
    if (any([](const analysis::HeatCell& cell) { return cell.failures > 0 && cell.timed(); })) {
        const QRect box = swatch(line);
        painter.fillRect(box, heatColor(0));
        paintFailureCorner(painter, box);
        words("Some failed", 1);
    }
}

void HeatCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (map_.cells.empty() || grid().isEmpty()) {
        return;
    }
    QPainter painter(this);
    for (int row = 0; row < rows(); ++row) {
        for (int column = 0; column < columns(); ++column) {
            paintHeatCell(painter, areaOf({column, row}), map_, map_.at(column, row));
        }
    }
    paintAxes(painter);
    paintScale(painter);
    if (marked_) {
        painter.setPen(QPen(colors().surface, 1));
        painter.drawRect(areaOf(*marked_).adjusted(0, 0, -1, -1));
        painter.setPen(QPen(colors().text, 2, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
        painter.drawRect(areaOf(*marked_).adjusted(-1, -1, 1, 1));
    }
    if (hasFocus() && marked_ != cursor_) {
        painter.setPen(QPen(colors().text, 2, Qt::DashLine));
        painter.drawRect(areaOf(cursor_).adjusted(-1, -1, 1, 1));
    }
}

void HeatCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<QPoint> cell = cellAt(event->pos()); cell && event->button() == Qt::LeftButton) {
        choose(*cell, event->modifiers());
    }
}

void HeatCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const QPoint step(key == Qt::Key_Left    ? -1
                      : key == Qt::Key_Right ? 1
                                             : 0,
                      key == Qt::Key_Up     ? -1
                      : key == Qt::Key_Down ? 1
                                            : 0);
    if (map_.cells.empty() ||
        (step.isNull() && key != Qt::Key_Space && key != Qt::Key_Return && key != Qt::Key_Enter)) {
        QWidget::keyPressEvent(event);
    } else if (QRect(0, 0, columns(), rows()).contains(cursor_ + step)) {
        choose(cursor_ + step, step.isNull() ? event->modifiers() : Qt::NoModifier);
    }
}

bool HeatCanvas::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const std::optional<QPoint> cell = cellAt(static_cast<QHelpEvent*>(event)->pos());
    showToolTip(event, cell ? describe(*cell) : QString(), this);
    return true;
}

} // namespace tw::ui
