#pragma once

#include <QStatusBar>

class QComboBox;
class QLabel;

namespace tw::ui {

class StudyController;

/// Where the study is kept, and under which conditions the trials on show were timed.
class StudyStatusBar : public QStatusBar {
public:
    explicit StudyStatusBar(StudyController* controller);

private:
    void refresh();

    StudyController* controller_;
    QLabel* file_;
    QLabel* conditions_;
    QComboBox* otherConditions_;
};

} // namespace tw::ui
