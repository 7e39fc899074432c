#pragma once

#include "ui/plots/history.h"
#include "ui/plots/plot_frame.h"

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
    void describe();

    const StudyData* data_;
    Selection* selection_;
    History history_;
    /// What the user chose, if anything.
    std::optional<bool> logarithmic_;
    QLabel* xTitle_;
    QPushButton* byTime_ = nullptr;
    QPushButton* logScale_ = nullptr;
};

/// A trial's result or its status, as tooltips and comparisons give it.
QString resultOf(const TrialEntry& trial, const StudyData& data);

} // namespace tw::ui
