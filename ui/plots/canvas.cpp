#include "ui/plots/canvas.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tw::ui {

Canvas::Canvas(const char* object, const QString& spoken) : emptyText_(new QCPItemText(this)) {
    named(this, object, spoken);
    setMinimumHeight(100);
    emptyText_->setLayer("overlay");
    emptyText_->position->setType(QCPItemPosition::ptViewportRatio);
    emptyText_->position->setCoords(0.5, 0.45);
    emptyText_->setClipToAxisRect(false);
    emptyText_->setFont(font());
    emptyText_->setPadding({8, 4, 8, 4});
    emptyText_->setVisible(false);
    styleAxes();
}

void Canvas::styleAxes() {
    for (QCPAxisRect* area : axisRects()) {
        for (QCPAxis* axis : area->axes()) {
            axis->setTickLabelFont(font());
            axis->setLabelFont(font());
            axis->setSubTicks(false);
            axis->setTickLength(0);
            axis->setBasePen(Qt::NoPen);
            axis->setTickPen(Qt::NoPen);
            axis->grid()->setVisible(axis == yAxis);
        }
    }
    applyColors();
}

void Canvas::applyColors() {
    setBackground(QBrush(colors().surface));
    for (QCPAxisRect* area : axisRects()) {
        for (QCPAxis* axis : area->axes()) {
            axis->setTickLabelColor(colors().muted);
            axis->setLabelColor(colors().muted);
            axis->grid()->setPen(QPen(colors().line, 0));
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    if (hasItem(emptyText_)) {
        emptyText_->setColor(colors().muted);
        emptyText_->setBrush(colors().surface);
    }
}

void Canvas::setEmptyText(const QString& text) {
    if (hasItem(emptyText_)) {
        emptyText_->setText(text);
        emptyText_->setVisible(!text.isEmpty());
    }
}

void Canvas::redraw() {
    if (isVisible() && !window()->isMinimized()) {
        replot(rpQueuedReplot);
    }
}

void Canvas::changeEvent(QEvent* event) {
    QCustomPlot::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        applyColors();
        emit colorsChanged();
        redraw();
    }
}

void Canvas::showEvent(QShowEvent* event) {
    QCustomPlot::showEvent(event);
    replot(rpQueuedReplot);
}

} // namespace tw::ui
