#pragma once

#include "engine/results/charts/chart.h"

#include <qcustomplot.h>

#include <span>

namespace tw::ui {

/// A bar's colour too.
QColor colorOf(const analysis::Series& series);
/// One mark of the series, or a sample of its line or its bars.
void paintSample(QPainter& painter, const analysis::Series& series, QPointF at);

/// Draws a chart between a canvas's axes. QCustomPlot's own scatter needs 300 ms for 100,000 points, so this stamps
/// ready-made marks, and where there are too many to tell apart, bins them into an image.
class ChartMarks : public QCPLayerable {
public:
    struct Hit {
        const analysis::ChartPoint* point = nullptr;
        QString label;
    };

    explicit ChartMarks(QCustomPlot* canvas) : QCPLayerable(canvas) {}

    const analysis::Chart* chart = nullptr;
    /// Trials by id: one gets a ring, and the other a square.
    std::int64_t selected = 0, compared = 0;

    /// The mark nearest to the pixel and within a finger's reach of it, or the bar in its row.
    std::optional<Hit> hitAt(QPointF pixel) const;
    std::optional<QPointF> pixelOfTrial(std::int64_t id) const;
    /// The room that the lanes need: for their names on the left, and under the plot.
    QSize laneMargins() const;

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override {
        painter->setRenderHint(QPainter::Antialiasing);
    }
    void draw(QCPPainter* painter) override;

private:
    struct Projection;

    Projection projectionOf(analysis::Style style) const;
    /// At least those that lie between these pixels.
    std::span<const analysis::ChartPoint> pointsBetween(const analysis::Series& series, double left,
                                                        double right) const;
    QFont laneFont() const;
    void drawLanes(QPainter& painter) const;
    void drawMarks(QCPPainter& painter, const analysis::Series& series) const;
    void drawLine(QPainter& painter, const analysis::Series& series) const;
    void drawBars(QPainter& painter, const analysis::Series& series) const;
};

} // namespace tw::ui
