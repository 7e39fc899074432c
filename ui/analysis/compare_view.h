#pragma once

#include "ui/analysis/plot_frame.h"

namespace tw::ui {

class ComparisonModel;
class Subject;

/// Two trials side by side: the held one, or else the baseline, and the selected one, or else the best.
class CompareView : public PlotFrame {
public:
    explicit CompareView(Subject* subject);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void compare();

    Subject* subject_;
    ComparisonModel* model_;
    QPushButton* hold_;
    QPushButton* release_;
    QPushButton* onlyDifferences_ = nullptr;
};

} // namespace tw::ui
