#pragma once

#include "ui/plots/history.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace tw::ui {

class HistoryCanvas;
class Legend;

/// Speed by trial or by time, with the best so far, the baseline and the peak. Failures have a strip below.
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

private:
    QLayout* buildHeader();
    void restart();
    void refilter();
    void describe();
    void fillLegend();

    const StudyData* data_;
    Selection* selection_;
    History history_;
    int task_ = Selection::none;
    /// What the user chose, if anything. Otherwise times are logarithmic and speeds are not.
    std::optional<bool> logarithmic_;

    HistoryCanvas* canvas_;
    Legend* legend_;
    QLabel* title_;
    QLabel* subtitle_;
    QLabel* xTitle_;
    QPushButton* byTime_;
    QPushButton* logScale_;
};

} // namespace tw::ui
