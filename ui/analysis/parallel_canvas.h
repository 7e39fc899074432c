#pragma once

#include "engine/results/charts/parallel.h"

#include <QImage>
#include <QWidget>

#include <memory>

namespace tw::ui {

/// Draws parallel coordinates. A drag along an axis brushes it, and a click on a line picks its trial.
class ParallelCanvas : public QWidget {
    Q_OBJECT

public:
    ParallelCanvas();

    void setPlot(std::shared_ptr<const analysis::ParallelPlot> plot);
    /// Null until one is set.
    const analysis::ParallelPlot* plot() const { return plot_.get(); }
    void setSelectedTrial(std::int64_t id);
    void setTrialDescriber(std::function<QString(std::int64_t)> describe) { describe_ = std::move(describe); }

    QPointF pixelOf(int axis, double height) const;

signals:
    void brushed(int axis, double from, double to);
    void brushCleared(int axis);
    /// Zero for a click beside every line.
    void trialClicked(std::int64_t id);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int axisCount() const { return plot_ ? static_cast<int>(plot_->axes().size()) : 0; }
    QRectF area() const;
    double gap() const;
    bool staggersTitles() const;
    double heightAt(double y) const;
    /// -1 for none.
    int axisNear(QPointF pixel) const;
    std::int64_t trialNear(QPointF pixel) const;
    QPolygonF polygonOf(const analysis::ParallelLine& line, const QRectF& box) const;
    /// Brushes one value of a knob, or one tenth of the speeds.
    void brushBandAt(int axis, double height);
    double bandOf(int axis) const;
    void paintAllLines(QPainter& painter) const;
    const QImage& pictureOfLines(qreal pixelRatio);
    void paintStressedLines(QPainter& painter) const;
    void paintAxis(QPainter& painter, int axis) const;
    void paintTicks(QPainter& painter, int axis) const;

    std::shared_ptr<const analysis::ParallelPlot> plot_;
    std::function<QString(std::int64_t)> describe_;
    /// Kept until the plot, the size or the colours change, so that selecting and dragging redraw little.
    QImage lines_;
    std::int64_t selected_ = 0;
    /// The axis that the keys work on.
    int active_ = 0;
    bool usesKeys_ = false;
    int dragged_ = -1;
    QPointF pressedAt_, draggedTo_;
};

} // namespace tw::ui
