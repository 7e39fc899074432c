#pragma once

#include "ui/common/job.h"
#include "ui/models/selection.h"
#include "ui/models/table_model.h"
#include "ui/models/trial_order.h"

#include <set>

namespace tw::ui {

/// The trials that pass the shared filter, with a column for each knob and metric. It sorts by itself, many trials in
/// the background, and merges new ones in without a reset, so that the selection and the scroll position hold.
class TrialModel : public TableModel {
    Q_OBJECT

public:
    /// The knobs follow, then the metrics, and last the message.
    enum Columns { Id, TaskTitle, Result, Gflops, Time, FirstField };

    TrialModel(const StudyData* data, const Selection* selection, QObject* parent = nullptr);

    /// Trials without a value in the column come last in either order.
    void sort(int column, Qt::SortOrder order) override;
    int sortColumn() const;
    Qt::SortOrder sortOrder() const { return wanted_.descending ? Qt::DescendingOrder : Qt::AscendingOrder; }
    /// Whether the rows are still to follow a sort, the filter or new trials.
    bool isBusy() const { return busy_; }

    int trialAt(int row) const { return rows_[row]; }
    /// -1 if the trial is not shown.
    int rowOf(int trial) const;

    int messageColumn() const { return FirstField + static_cast<int>(fields_.size()); }
    /// Whether a trial of the task has the knob or the metric of this column.
    bool taskHas(int task, int column) const { return fieldsOfTasks_.contains({task, fields_[column - FirstField]}); }

signals:
    /// The longest text that a column from FirstField on holds now.
    void columnGrew(int column, const QString& sample);
    /// Work in the background has started or ended.
    void busyChanged();

protected:
    int rows() const override { return static_cast<int>(rows_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    // The columns and the cells, in trial_cells.cpp.
    void addColumns();
    void dropColumns();
    int columnOf(std::uint32_t field) const;
    QString text(const TrialEntry& trial, int column) const;
    QString resultText(const TrialEntry& trial) const;
    QString messageText(const TrialEntry& trial) const;
    QString toolTip(const TrialEntry& trial, int column) const;
    QVariant color(const TrialEntry& trial, int column) const;
    /// The id of the trial whose result it has, or zero.
    std::int64_t sameAs(const TrialEntry& trial) const;
    /// The baseline's setting of the column's knob. Null if it, or the trial, has none.
    const Setting* usualSetting(const TrialEntry& trial, int column) const;
    bool differs(const TrialEntry& trial, int column) const;

    // The rows.
    void startOver();
    int placeOf(int trial) const;
    /// Tells the views, and keeps their indexes on the same trials.
    void rearrange(const std::function<void()>& change);
    /// Sorts so many of the trials that the filter accepts, and shows them.
    void arrange(std::size_t count);
    void adopt(std::vector<int> sorted);
    void addNewTrials();
    void setBusy(bool busy);

    const StudyData* data_;
    const Selection* selection_;
    TrialOrder::Scale scale_;

    /// For each column from FirstField on, but the last.
    std::vector<std::uint32_t> fields_;
    std::set<std::pair<int, std::uint32_t>> fieldsOfTasks_;
    std::optional<std::uint32_t> sameAsField_;
    /// How much of the packed trials the columns have taken in.
    struct Seen {
        std::size_t fields = 0;
        std::size_t settings = 0;
        std::size_t messages = 0;
        std::size_t longestMessage = 0;
        std::vector<std::size_t> longestSettings;
    };
    Seen seen_;

    /// The first so many of the trials that the filter accepts, in the order `shown_`, unless `refiltered_`.
    std::vector<int> rows_;
    TrialOrder shown_;
    TrialOrder wanted_;
    bool refiltered_ = false;
    bool busy_ = false;
    Job sorting_;
};

} // namespace tw::ui
