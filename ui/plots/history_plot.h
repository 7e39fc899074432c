#pragma once

#include "ui/plots/history.h"
#include "ui/plots/plot_frame.h"

#include <QTimer>

namespace tw::ui {

/// Scores by trial or by time, with the best so far, the baseline and the peak. Failures have a strip below.
class HistoryPlot : public PlotFrame {
    Q_OBJECT

public:
    HistoryPlot(const StudyData* data, Selection* selection);

    const History& history() const { return history_; }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void rebuild();
    void restart();
    /// Extends the history by a slice, and sees to it that the next follows.
    void catchUp();
    void present();
    void describe();

    const StudyData* data_;
    Selection* selection_;
    History history_;
    /// Takes the place of the one that is showing once it has caught up.
    std::optional<History> next_;
    bool resetsZoom_ = false;
    QTimer nextSlice_;
    /// What the user chose, if anything.
    std::optional<bool> logarithmic_;
    QLabel* xTitle_;
    QPushButton* byTime_ = nullptr;
    QPushButton* logScale_ = nullptr;
};

/// A trial's result or its status, as tooltips and comparisons give it.
QString resultOf(const TrialEntry& trial, const StudyData& data);

} // namespace tw::ui
