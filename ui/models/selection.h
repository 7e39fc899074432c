#pragma once

#include "ui/models/study_data.h"

namespace tw::ui {

/// The one selection and the one filter that all views share. Tasks and trials are positions in StudyData.
class Selection : public QObject {
    Q_OBJECT

public:
    static constexpr int none = -1;

    struct Filter {
        int task = none;
        /// Empty for any.
        std::vector<Status> statuses;
        /// A trial's details must hold each of them.
        QStringList words;
        bool operator==(const Filter&) const = default;
    };

    explicit Selection(const StudyData* data, QObject* parent = nullptr);

    const Filter& filter() const { return filter_; }
    /// A selected trial that the filter hides is deselected.
    void setFilter(const Filter& filter);
    void selectTask(int task);
    bool accepts(const TrialEntry& trial) const;

    /// The task that the views are about: the selected one or the only one. None stands for all tasks.
    int task() const;

    int trial() const { return trial_; }
    void selectTrial(int trial);

signals:
    void filterChanged();
    void trialChanged();

private:
    const StudyData* data_;
    Filter filter_;
    int trial_ = none;
};

} // namespace tw::ui
