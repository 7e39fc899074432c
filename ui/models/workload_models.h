#pragma once

#include "ui/models/study_data.h"
#include "ui/models/table_model.h"

namespace tw::ui {

/// The tasks, under a row for all of them where there are several.
class TaskModel : public TableModel {
public:
    enum Columns { Name, Count, Work, Share, Gflops, Gain, Trials };

    explicit TaskModel(const StudyData* data, QObject* parent = nullptr);

    /// The row for all tasks is task -1.
    int taskAt(int row) const { return row - totalRows(); }
    int rowOf(int task) const { return std::max(task + totalRows(), 0); }

protected:
    int rows() const override;
    QVariant cell(int row, int column, int role) const override;

private:
    int totalRows() const { return data_->tasks().size() > 1 ? 1 : 0; }
    QVariant totalCell(int column, int role) const;

    const StudyData* data_;
};

/// The nodes of a model that are no task of their own, with the reasons.
class SkippedModel : public TableModel {
public:
    explicit SkippedModel(const StudyData* data, QObject* parent = nullptr);

protected:
    int rows() const override;
    QVariant cell(int row, int column, int role) const override;

private:
    const StudyData* data_;
};

/// Such as "1.31× ± 0.02 over the baseline, verified".
QString verdictOf(const TaskEntry& task);

} // namespace tw::ui
