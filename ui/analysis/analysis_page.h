#pragma once

#include "ui/analysis/view_stack.h"

namespace tw::ui {

class StudyController;
class Workbench;

/// The views that explain a study's results.
class AnalysisPage : public ViewStack {
public:
    explicit AnalysisPage(StudyController* controller);

    void showComparison() { showView(comparison_); }

private:
    QWidget* comparison_ = nullptr;
};

/// Adds the page, and the commands that export a study and save a plot.
void installAnalysis(Workbench& bench);

} // namespace tw::ui
