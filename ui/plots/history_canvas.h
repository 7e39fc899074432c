#pragma once

#include "ui/plots/canvas.h"
#include "ui/plots/history.h"

namespace tw::ui {

class Scatter;

/// Draws a History, and turns clicks and keys into the selection. Once the user has zoomed, the axes stay put.
class HistoryCanvas : public Canvas {
    Q_OBJECT

public:
    HistoryCanvas(const History* history, const StudyData* data, Selection* selection);

    static QPen bestPen();
    static QPen baselinePen();
    static QPen peakPen();

    void refresh();
    /// Takes the axes' meaning anew from the history, and ends the zoom.
    void resetAxes(bool logarithmic);
    void resetZoom();
    /// The device's, if the plot shows GFLOPS.
    std::optional<double> peak() const;
    std::optional<QPointF> pixelOfTrial(int trial) const;

signals:
    void zoomChanged(bool zoomed);

protected:
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void buildStrip();
    void arrangeLanes();
    void fitAxes();
    void drawLines();
    void setZoomed(bool zoomed);
    void zoomBy(double factor);
    void step(int direction);
    int trialNear(QPointF pixel) const;
    bool wasDragged(const QMouseEvent* event) const;
    QString toolTipOf(int trial) const;

    const History* history_;
    const StudyData* data_;
    Selection* selection_;
    bool zoomed_ = false;
    QPointF pressedAt_;

    QCPAxisRect* strip_;
    Scatter* results_ = nullptr;
    Scatter* failures_ = nullptr;
    QCPGraph* bestLine_ = nullptr;
    QCPGraph* baseLine_ = nullptr;
    QCPGraph* peakLine_ = nullptr;
};

} // namespace tw::ui
