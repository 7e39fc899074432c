#pragma once

#include <QWidget>

namespace tw::ui {

class StudyController;

class EvaluationPage : public QWidget {
public:
    explicit EvaluationPage(StudyController* /*controller*/) {}
};

} // namespace tw::ui
