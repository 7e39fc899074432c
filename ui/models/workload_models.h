#pragma once

#include "ui/common/cell_model.h"
#include "ui/models/study_data.h"

namespace tw::ui {

/// Such as "Pinned unroll=4". Empty if the task is not steered.
QString steeringText(const TaskProgress& steering);

/// The tasks, under a row for all of them where there are several.
class TaskModel : public TableModel {
public:
    enum Columns { Name, Count, Work, WorkShare, TimeShare, Gflops, Time, Gain, Trials };

    explicit TaskModel(const StudyData* data, QObject* parent = nullptr);

    /// The row for all tasks is task -1.
    int taskAt(int row) const { return row - totalRows(); }
    int rowOf(int task) const { return std::max(task + totalRows(), 0); }
    /// What a cell of a numeric column shows, if it has a value.
    std::optional<double> numberAt(int row, int column) const;

protected:
    int rows() const override;
    QVariant cell(int row, int column, int role) const override;

private:
    int totalRows() const { return data_->tasks().size() > 1 ? 1 : 0; }
    QString text(int row, int column) const;
    QVariant totalCell(int column, int role) const;

    const StudyData* data_;
};

/// The nodes of a model that are no task of their own, with the reasons.
class SkippedModel : public CellModel {
public:
    explicit SkippedModel(const StudyData* data, QObject* parent = nullptr);
};

/// Sorts either of them, and filters by the text and the detail of the first column. "All tasks" stays on top.
class WorkloadProxy : public QSortFilterProxyModel {
public:
    explicit WorkloadProxy(TableModel* source);

protected:
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override;
    bool filterAcceptsRow(int row, const QModelIndex& parent) const override;

private:
    /// Null for the skipped nodes.
    const TaskModel* tasks_;
};

/// Such as "1.31× ± 0.02 over the baseline, verified".
QString verdictOf(const TaskEntry& task);
/// Such as "1.31×", or "none".
QString gainOf(const TaskEntry& task);
/// Such as "used 3 times · 12.5% of the work".
QString useOf(const TaskEntry& task);

} // namespace tw::ui
