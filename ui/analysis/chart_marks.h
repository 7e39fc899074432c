#pragma once

#include "engine/results/charts/chart.h"

#include <qcustomplot.h>

namespace tw::ui {

/// Draws a chart's series between a canvas's axes. QCustomPlot's own scatter needs 300 ms for 100,000 points, so this
/// stamps a ready-made dot, and skips those that others would hide.
class ChartMarks : public QCPLayerable {
public:
    struct Hit {
        const analysis::ChartPoint* point = nullptr;
        QString label;
    };

    /// The chart outlives the marks.
    ChartMarks(QCustomPlot* canvas, const analysis::Chart* chart);

    /// Draws a ring around this trial.
    void setSelectedTrial(std::int64_t id) { selected_ = id; }

    /// The mark nearest to the pixel and within a finger's reach of it, or the bar in its row.
    std::optional<Hit> hitAt(QPointF pixel) const;
    std::optional<QPointF> pixelOfTrial(std::int64_t id) const;

    /// A sample of the series, for a legend.
    static void paintKey(QPainter& painter, const analysis::Series& series, const QRectF& box);

protected:
    QRect clipRect() const override { return parentPlot()->axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override {
        painter->setRenderHint(QPainter::Antialiasing);
    }
    void draw(QCPPainter* painter) override;

private:
    QPointF pixelOf(const analysis::Series& series, const analysis::ChartPoint& point) const;
    std::vector<QPointF> visibleMarks(const analysis::Series& series) const;
    void drawMarks(QCPPainter& painter, const analysis::Series& series) const;
    void drawLine(QPainter& painter, const analysis::Series& series) const;
    void drawBars(QPainter& painter, const analysis::Series& series) const;

    const analysis::Chart* chart_;
    std::int64_t selected_ = 0;
};

} // namespace tw::ui
