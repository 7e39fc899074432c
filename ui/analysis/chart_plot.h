#pragma once

#include "engine/results/charts/chart.h"

#include <QWidget>

#include <functional>

namespace tw::ui {

class Canvas;
class ChartMarks;

/// A chart on a canvas, above its legend. Dragging pans and the wheel zooms, unless it is a chart of bars.
class ChartPlot : public QWidget {
    Q_OBJECT

public:
    /// `object` names the canvas for tests.
    explicit ChartPlot(const char* object);

    /// The zoom stays for as long as the axes mean the same.
    void setChart(analysis::Chart chart);
    const analysis::Chart& chart() const { return chart_; }

    void setSelectedTrial(std::int64_t id);
    /// Words a tooltip for a mark that has no label of its own.
    void setTrialDescriber(std::function<QString(std::int64_t)> describe) { describe_ = std::move(describe); }
    void resetZoom();

    QWidget* canvas() const;
    /// On the canvas.
    std::optional<QPointF> pixelOfTrial(std::int64_t id) const;
    QPointF pixelOf(double x, double y) const;

signals:
    /// Zero for a click beside every mark.
    void trialClicked(std::int64_t id);
    void rowClicked(int row);
    void zoomChanged(bool zoomed);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool hasBars() const;
    void click(QPointF pixel);
    QString toolTipAt(QPointF pixel) const;

    analysis::Chart chart_;
    Canvas* canvas_;
    ChartMarks* marks_;
    QWidget* legend_;
    std::function<QString(std::int64_t)> describe_;
    bool zoomed_ = false;
    bool fitting_ = false;
    QPointF pressedAt_;
};

} // namespace tw::ui
