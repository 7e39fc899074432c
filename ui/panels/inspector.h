#pragma once

#include "engine/task/trial.h"

#include <QScrollArea>

class QBoxLayout;

namespace tw::ui {

class StudyController;
struct TaskEntry;

/// All that is known of one trial: the selected one, or else the best of the task in view.
class Inspector : public QScrollArea {
public:
    explicit Inspector(StudyController* controller);

    /// The id of the trial on show, or 0.
    std::int64_t shownTrial() const { return shown_; }

private:
    /// What the page depends on. It is rebuilt only when this changes, so that it can be read during a run.
    struct Subject {
        std::int64_t trial = 0;
        bool best = false;
        bool verified = false;
        bool operator==(const Subject&) const = default;
    };

    int trialToShow() const;
    void refresh();
    QBoxLayout* newPage();
    void present(const Trial& trial, const Config& baseline);
    void addResult(QBoxLayout* page, const Trial& trial, const TaskEntry& task) const;

    StudyController* controller_;
    std::optional<Subject> subject_;
    std::int64_t shown_ = 0;
};

} // namespace tw::ui
