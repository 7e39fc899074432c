#pragma once

#include "ui/plots/history.h"

#include <qcustomplot.h>

#include <span>

namespace tw::ui {

/// Trials as marks between two axes. QCustomPlot's own scatter needs 300 ms for 100,000 points, so this one stamps
/// ready-made marks, and where there are too many to tell apart, bins them into an image.
class Scatter : public QCPLayerable {
public:
    /// The points are sorted by x, and outlive the scatter.
    Scatter(QCPAxisRect* area, const std::vector<PlotPoint>* points);

    /// Draws a ring around the selected trial, and a square around the one that it is compared with.
    void setRings(int selected, int compared) {
        selected_ = selected;
        compared_ = compared;
    }

    /// Draws a star on each.
    void setWinners(std::vector<int> trials) { winners_ = std::move(trials); }

    /// The trial whose mark is nearest to the pixel and within a finger's reach of it, or -1.
    int trialNear(QPointF pixel) const;
    std::optional<QPointF> pixelOfTrial(int trial) const;

    /// Centred on the origin.
    static void drawMark(QPainter& painter, Mark mark);
    static void drawStar(QPainter& painter);
    static QPixmap stamp(Mark mark, qreal pixelRatio);

protected:
    QRect clipRect() const override { return area_->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override;

private:
    std::span<const PlotPoint> pointsBetween(double leftPixel, double rightPixel) const;
    QPointF pixelOf(const PlotPoint& point) const;
    void drawStamps(QCPPainter* painter, std::span<const PlotPoint> points) const;
    void drawBinned(QCPPainter* painter, std::span<const PlotPoint> points) const;

    QCPAxisRect* area_;
    QCPAxis* xAxis_;
    QCPAxis* yAxis_;
    const std::vector<PlotPoint>* points_;
    int selected_ = -1;
    int compared_ = -1;
    std::vector<int> winners_;
};

} // namespace tw::ui
