#pragma once

#include "ui/models/study_data.h"

namespace tw::ui {

/// The one selection and the one filter that all views share. Tasks and trials are positions in StudyData.
class Selection : public QObject {
    Q_OBJECT

public:
    static constexpr int none = -1;

    /// Trials that a view has picked out, such as a group of failures.
    struct Subset {
        /// Shown beside the filter, where the user can drop it.
        QString title;
        /// Ascending ids.
        std::vector<std::int64_t> ids;
        bool operator==(const Subset&) const = default;
    };

    struct Filter {
        int task = none;
        /// Empty for any.
        std::vector<Status> statuses;
        /// Each must be part of one of a trial's settings, or of its message. "unroll=1" does not match "unroll=16".
        QStringList words;
        std::optional<Subset> subset;
        bool operator==(const Filter&) const = default;
    };

    explicit Selection(const StudyData* data, QObject* parent = nullptr);

    const Filter& filter() const { return filter_; }
    /// A selected trial that the filter hides is deselected.
    void setFilter(const Filter& filter);
    /// Drops the subset too.
    void selectTask(int task);
    /// Keeps the rest of the filter.
    void setSubset(std::optional<Subset> subset);

    bool accepts(const TrialEntry& trial) const;
    /// For a view that draws what it has not picked out in a fainter colour.
    bool acceptsApartFromSubset(const TrialEntry& trial) const;
    /// The positions of all that it accepts from `first` on, ascending.
    std::vector<int> filteredTrials(int first = 0) const;
    /// Their ids in the study, ascending.
    std::vector<std::int64_t> filteredIds() const;
    /// The filter in words; empty if there is none.
    QString filterText() const;

    /// The task that the views are about: the selected one or the only one. None stands for all tasks.
    int task() const;

    int trial() const { return trial_; }
    /// Its id in the study, or zero.
    std::int64_t trialId() const { return trial_ == none ? 0 : data_->trials()[trial_].id; }
    void selectTrial(int trial);
    /// Selects it, after dropping the parts of the filter that would hide it.
    void revealTrial(int trial);
    void revealTrialWithId(std::int64_t id) { revealTrial(data_->indexOfTrial(id)); }

    /// A second trial, to hold the selected one against. The filter does not touch it.
    int comparedTrial() const { return compared_; }
    void compareWith(int trial);

signals:
    void filterChanged();
    void trialChanged();
    void comparedTrialChanged();

private:
    /// For one word: which of the study's settings and messages hold it.
    struct Matches {
        std::vector<bool> settings;
        std::vector<bool> messages;
    };

    void matchWords();
    bool hasWords(const TrialEntry& trial) const;

    const StudyData* data_;
    std::vector<Matches> matches_;
    int compared_ = none;
    Filter filter_;
    int trial_ = none;
};

} // namespace tw::ui
