#pragma once

#include "engine/actions/inspect/rerun.h"
#include "ui/common/job.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace tw::ui {

class StudyController;

/// Reruns trials on another thread, and says how far it is and how it ended. It is hidden while it has nothing to say.
class RerunLine : public QWidget {
    Q_OBJECT

public:
    /// `object` names its text for tests.
    RerunLine(StudyController* controller, const char* object);

    /// The study and the watcher are filled in.
    void start(RerunRequest request);
    bool isBusy() const { return busy_; }
    /// Those of the latest rerun so far, until it is dismissed.
    const std::vector<Rerun>& results() const { return results_; }

    /// For other news of the same buttons. It does not displace a rerun's progress.
    void say(const QString& text, bool isProblem = false);

signals:
    void busyChanged();
    void resultsChanged();

private:
    void setText(const QString& text, bool isProblem);
    void finish(const QString& text, bool isProblem = false);

    StudyController* controller_;
    QLabel* text_;
    QPushButton* button_;
    Job rerunning_;
    std::vector<Rerun> results_;
    bool busy_ = false;
};

} // namespace tw::ui
