#pragma once

#include "engine/results/causes.h"
#include "ui/models/table_model.h"

namespace tw::ui {

/// One row for each cause of failure.
class CauseModel : public TableModel {
public:
    enum ColumnIndex { Count, Kind, Reason };

    explicit CauseModel(QObject* parent);

    const std::vector<Cause>& causes() const { return causes_; }
    /// The view keeps its place.
    void setCauses(std::vector<Cause> causes);
    void sort(int column, Qt::SortOrder order) override;

protected:
    int rows() const override { return static_cast<int>(causes_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    std::vector<Cause> causes_;
    int sortColumn_ = Count;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
};

} // namespace tw::ui
