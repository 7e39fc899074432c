#pragma once

#include "engine/actions/report/chart_inputs.h"
#include "engine/study/trial_reader.h"

#include <QObject>

#include <memory>

namespace tw::ui {

class Selection;
class StudyController;
class StudyData;

/// What the analysis views are about: one task, and those of its trials that the filter shows.
class Subject : public QObject {
    Q_OBJECT

public:
    /// Any thread may call it.
    using Source = std::function<analysis::TrialSet()>;

    enum class Reach {
        Filtered,
        /// For the view that picked the filter's subset out.
        ApartFromSubset,
        /// Every trial, with the leads among those that the filter shows.
        Search,
        /// The same with the trials under other conditions too, which the window does not hold.
        SearchUnderAllConditions,
    };

    Subject(StudyController* controller, QObject* parent);

    const StudyData& data() const;
    Selection& selection() const;

    /// Knobs belong to one task. Where the filter names none, it is that of the trial last selected, or the largest.
    /// Selection::none only while there is no trial.
    int task() const { return task_; }
    /// Whether the filter does more than choose a task.
    bool isFiltered() const;
    /// The task and the filter, in words.
    QString description() const;
    Source source(Reach reach = Reach::Filtered);
    /// The filter, for any thread and any study. Empty if it does no more than choose a task.
    analysis::Sieve sieve(bool withSubset) const;

    /// By id. Empty for one that the window does not hold.
    QString describeTrial(std::int64_t id) const;

signals:
    /// Another study or another task: nothing that is shown still holds.
    void replaced();
    /// The filter has changed, or a run has ended.
    void changed();
    /// Trials have arrived.
    void grew();

private:
    /// The task's trials, which the views' threads take turns at.
    struct Reading {
        explicit Reading(const Task& task) : reader({task}) {}

        std::mutex mutex;
        TrialReader reader;
    };

    /// Whether it is another.
    bool chooseTask();

    StudyController* controller_;
    int task_ = -1;
    std::shared_ptr<Reading> reader_;
};

} // namespace tw::ui
