#pragma once

#include <QWidget>

namespace tw::ui {

class StudyController;

class AnalysisPage : public QWidget {
public:
    explicit AnalysisPage(StudyController* /*controller*/) {}
};

} // namespace tw::ui
