#pragma once

#include "ui/plots/history.h"

#include <QFrame>

class QCPAxisRect;
class QCPGraph;
class QCPItemText;
class QCustomPlot;
class QLabel;
class QPushButton;

namespace tw::ui {

class Scatter;

/// GFLOPS by trial, with the best so far and the baseline. Failures have a strip of their own below.
class HistoryPlot : public QFrame {
    Q_OBJECT

public:
    HistoryPlot(const StudyData* data, Selection* selection);

    const History& history() const { return history_; }
    QWidget* canvas() const;
    /// Where the trial is drawn on the canvas.
    std::optional<QPointF> pixelOfTrial(int trial) const;

signals:
    /// The canvas has been drawn anew.
    void drawn();

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void buildCanvas();
    QLayout* buildHeader();
    QLayout* buildLegend();
    void applyColors();
    void restart();
    void describe();
    void setZoomed(bool zoomed);
    void fitAxes();
    void redraw();
    int trialNear(QPointF pixel) const;
    QString toolTipOf(int trial) const;

    const StudyData* data_;
    Selection* selection_;
    History history_;
    int task_ = Selection::none;
    bool zoomed_ = false;
    QPointF pressedAt_;

    QCustomPlot* canvas_ = nullptr;
    QCPAxisRect* strip_ = nullptr;
    QCPGraph* bestLine_ = nullptr;
    QCPGraph* baseLine_ = nullptr;
    QCPItemText* emptyText_ = nullptr;
    Scatter* results_ = nullptr;
    Scatter* failures_ = nullptr;
    QLabel* title_ = nullptr;
    QLabel* subtitle_ = nullptr;
    QPushButton* logScale_ = nullptr;
    QPushButton* resetZoom_ = nullptr;
    QLabel* trialKey_ = nullptr;
    QLabel* bestKey_ = nullptr;
    QLabel* baselineKey_ = nullptr;
    QLabel* shortcutKey_ = nullptr;
    QLabel* shortcutText_ = nullptr;
};

} // namespace tw::ui
