#pragma once

#include "ui/common/job.h"
#include "ui/models/study_data.h"

#include <memory>

namespace tw::ui {

/// The one selection and the one filter that all views share. Tasks and trials are positions in StudyData.
/// Many trials are filtered in the background. Until filterChanged(), only filter() tells of the new filter.
class Selection : public QObject {
    Q_OBJECT

public:
    static constexpr int none = -1;
    /// So many trials are filtered or sorted on the window's thread, in a few milliseconds.
    static constexpr std::size_t mostAtOnce = 30'000;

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
        /// These and the condition are those of a TrialQuery.
        QStringList words;
        std::optional<Subset> subset;
        QString condition;
        bool operator==(const Filter&) const = default;
    };

    explicit Selection(const StudyData* data, QObject* parent = nullptr);

    const Filter& filter() const { return filter_; }
    /// A selected trial that the filter hides is deselected. A condition that cannot be used is refused, and the last
    /// good words and condition stay.
    void setFilter(const Filter& filter);
    /// Whether filterChanged() is still to come.
    bool isBusy() const { return busy_; }
    /// Drops the subset too.
    void selectTask(int task);
    /// Keeps the rest of the filter.
    void setSubset(std::optional<Subset> subset);

    /// A look-up, for one of StudyData::trials().
    bool accepts(const TrialEntry& trial) const;
    /// For a view that draws what it has not picked out in a fainter colour.
    bool acceptsApartFromSubset(const TrialEntry& trial) const;
    /// The positions of all that it accepts, ascending. Another thread takes a copy.
    const GrowingList<int>& accepted() const;
    /// Those from `first` on.
    std::vector<int> filteredTrials(int first = 0) const;
    /// Their ids in the study, ascending.
    std::vector<std::int64_t> filteredIds() const;
    /// Those that a filter accepts of one task's trials from elsewhere, at once and on any thread. It accepts none if
    /// its condition cannot be used with them.
    static std::vector<std::int64_t> idsUnder(const Filter& filter, const Task& task, const PackedTrials& trials);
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
    void filterRefused(const QString& reason);
    void busyChanged();
    void trialChanged();
    void comparedTrialChanged();

private:
    struct Sieve;

    void startOver();
    void sift(const std::shared_ptr<Sieve>& sieve);
    void adopt(const std::shared_ptr<Sieve>& sieve);
    /// Goes on with the rest of that filter, and the last good words and condition.
    void refuse(Filter refused, const QString& reason);
    void giveUp(const QString& reason);
    std::size_t positionOf(const TrialEntry& trial) const;

    const StudyData* data_;
    /// The filter that the views show, and what it says of every trial.
    std::shared_ptr<Sieve> sieve_;
    Job sifting_;
    bool busy_ = false;
    int compared_ = none;
    Filter filter_;
    int trial_ = none;
};

} // namespace tw::ui
