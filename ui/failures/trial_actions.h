#pragma once

#include "engine/trial/trial.h"

#include <QFrame>

class QBoxLayout;
class QPushButton;

namespace tw::ui {

class RerunLine;
class StudyController;

/// What can be done with one trial: rerun it, copy its command, or save a folder that reproduces it.
class TrialActions : public QFrame {
public:
    explicit TrialActions(StudyController* controller);

    /// An imported trial cannot be built.
    void setTrial(const Trial& trial, bool buildable);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void askForFolder();
    void save(std::int64_t trial, const QString& folder);

    StudyController* controller_;
    QPushButton* rerun_;
    QPushButton* copy_;
    QPushButton* save_;
    RerunLine* line_;
    QBoxLayout* buttons_;
    std::int64_t trial_ = 0;
    bool replaceable_ = false;
    QString command_;
};

} // namespace tw::ui
