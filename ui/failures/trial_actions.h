#pragma once

#include "engine/trial/trial.h"

#include <QFrame>

#include <functional>

class QBoxLayout;
class QPushButton;

namespace tw::ui {

class RerunLine;
class StudyController;

/// What can be done with one trial: rerun it, edit its source, copy its command, or save a reproduction.
class TrialActions : public QFrame {
public:
    TrialActions(StudyController* controller, std::function<void()> edit);

    /// An imported trial cannot be built.
    void setTrial(const Trial& trial, bool buildable, bool hasSource, const std::string& command);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();
    void askForFolder();
    void save(std::int64_t trial, const QString& folder);

    StudyController* controller_;
    QPushButton* rerun_;
    QPushButton* edit_;
    QPushButton* copy_;
    QPushButton* save_;
    RerunLine* line_;
    QBoxLayout* buttons_;
    std::int64_t trial_ = 0;
    bool replaceable_ = false;
    QString command_;
};

} // namespace tw::ui
