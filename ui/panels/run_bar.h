#pragma once

#include <QFrame>

class QBoxLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace tw::ui {

class StudyController;
class Workbench;
struct RunStatus;

/// The top of the study's page: what is happening, the controls, the verdict and the progress.
class RunBar : public QFrame {
public:
    explicit RunBar(const Workbench& bench);

private:
    struct Figure {
        QLabel* value = nullptr;
        QLabel* caption = nullptr;
        void set(const QString& valueText, const QString& captionText) const;
    };

    static Figure addFigure(QBoxLayout* row, const char* object, int stretch);
    void refresh();
    void showResult();
    void showProgress(const RunStatus& status);

    const StudyController* controller_;
    QLabel* title_;
    QLabel* state_;
    QPushButton* pauseOrResume_;
    QPushButton* stop_;
    QPushButton* more_;
    QPushButton* export_;
    QProgressBar* progress_;
    Figure verdict_, time_, trials_, rate_, timeLeft_;
};

} // namespace tw::ui
