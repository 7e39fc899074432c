#pragma once

#include "ui/analysis/analysis_view.h"

#include <filesystem>

class QComboBox;

namespace tw::ui {

class StudyController;

/// The best so far of each run, tuner, device or study, in one chart.
class OverlayView : public AnalysisView {
public:
    OverlayView(Subject* subject, const StudyController* controller);

protected:
    Work work() override;

private:
    void addStudy(const QString& path);
    void showControls();

    const StudyController* controller_;
    QPushButton* add_;
    QPushButton* clear_;
    QPushButton* byTime_ = nullptr;
    QComboBox* grouping_;
    std::vector<std::filesystem::path> others_;
};

} // namespace tw::ui
