#pragma once

#include "engine/results/causes.h"

#include <QFrame>
#include <QTimer>

#include <memory>

class QDoubleSpinBox;
class QLabel;
class QPushButton;

namespace tw::ui {

class CauseModel;
class RerunLine;
class StudyController;
class Table;
class Workbench;

/// The failed trials by cause. The group that holds the selected trial is the one that its buttons act on.
class FailuresPanel : public QFrame {
    Q_OBJECT

public:
    explicit FailuresPanel(StudyController* controller);

signals:
    /// The user has picked a trial, to read about it.
    void trialPicked();
    /// The filter now shows one group, for the table of trials to list.
    void groupFiltered();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeFooter();
    void readNews();
    void applyFilter();
    void followSelection();
    void showGroup(const Cause* cause, std::int64_t trial);
    std::int64_t selectedTrial() const;
    const Cause* selectedCause() const;
    void pick(std::int64_t trial);
    void step(int by);
    void rerunGroup();

    StudyController* controller_;
    CauseModel* model_;
    Table* table_;
    QWidget* groupTools_ = nullptr;
    QLabel* hint_ = nullptr;
    QLabel* position_ = nullptr;
    QDoubleSpinBox* limit_ = nullptr;
    QPushButton* rerun_ = nullptr;
    RerunLine* line_;

    /// Used by one reading at a time, on another thread.
    std::shared_ptr<FailureCensus> census_ = std::make_shared<FailureCensus>();
    std::vector<Cause> causes_;
    QTimer pace_;
    bool reading_ = false;
    bool outdated_ = true;
    /// While the table is being changed from here, and not by the user.
    bool following_ = false;
    /// The first trial of the group for which the limit was proposed.
    std::int64_t limitFor_ = 0;
};

void installFailures(Workbench& bench);

} // namespace tw::ui
