#pragma once

#include "ui/models/selection.h"
#include "ui/models/table_model.h"

namespace tw::ui {

/// The trials that pass the shared filter. It sorts by itself, on numbers and not on QVariants, and merges new
/// trials in without a reset, so that the selection and the scroll position hold.
class TrialModel : public TableModel {
public:
    enum Columns { Id, TaskTitle, Result, Gflops, Time, Details };

    TrialModel(const StudyData* data, const Selection* selection, QObject* parent = nullptr);

    /// Trials without a value in the column come last in either order.
    void sort(int column, Qt::SortOrder order) override;

    int trialAt(int row) const { return order_[row]; }
    /// -1 if the trial is not shown.
    int rowOf(int trial) const;

protected:
    int rows() const override { return static_cast<int>(order_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    QString text(const TrialEntry& trial, int column) const;
    QString resultText(const TrialEntry& trial) const;
    QString knobsText(const TrialEntry& trial, bool changedOnly) const;
    QVariant toolTip(const TrialEntry& trial, int column) const;
    std::optional<double> numberOf(const TrialEntry& trial, int column) const;
    double sortKey(int trial) const;
    bool comesBefore(int left, int right) const;
    int placeOf(int trial) const;
    void sortTrials(std::vector<int>& trials) const;
    /// Tells the views, and keeps their indexes on the same trials.
    void rearrange(const std::function<void()>& change);
    void refill();
    void add(int first);

    const StudyData* data_;
    const Selection* selection_;
    Unit unit_;
    std::vector<int> order_;
    int sortColumn_ = Id;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
};

} // namespace tw::ui
