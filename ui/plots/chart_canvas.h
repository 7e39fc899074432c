#pragma once

#include "ui/plots/chart_marks.h"

#include <functional>

namespace tw::ui {

/// A chart in the window's look. Dragging pans it and the wheel zooms, unless it is a chart of bars.
class ChartCanvas : public QCustomPlot {
    Q_OBJECT

public:
    explicit ChartCanvas(const analysis::Chart* chart);

    /// It is not copied, so call this again after a change. The zoom stays for as long as the axes mean the same.
    void setChart(const analysis::Chart* chart);
    const analysis::Chart& chart() const { return *marks_->chart; }

    /// By id, where zero is none.
    void markTrials(std::int64_t selected, std::int64_t compared);
    /// Words a tooltip for a mark that has no label of its own.
    void setTrialDescriber(std::function<QString(std::int64_t)> describe) { describe_ = std::move(describe); }
    void resetZoom();

    std::optional<QPointF> pixelOfTrial(std::int64_t id) const { return marks_->pixelOfTrial(id); }
    QPointF pixelOf(double x, double y) const { return {xAxis->coordToPixel(x), yAxis->coordToPixel(y)}; }

signals:
    /// Zero for a click beside every mark.
    void trialClicked(std::int64_t id, Qt::KeyboardModifiers modifiers);
    void rowClicked(int row);
    void zoomChanged(bool zoomed);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool hasBars() const { return !chart().y.categories.empty(); }
    void applyColors();
    /// Draws once, however often it is asked, and not before the plot can be seen.
    void redraw();
    void click(const QSinglePointEvent& release);
    QString toolTipAt(QPointF pixel) const;

    ChartMarks* marks_;
    std::function<QString(std::int64_t)> describe_;
    std::tuple<std::string, std::string, bool> meaning_;
    bool zoomed_ = false;
    bool fitting_ = false;
    /// Nothing once the pointer has been dragged.
    std::optional<QPointF> pressedAt_;
};

} // namespace tw::ui
