#pragma once

#include "ui/common/theme.h"
#include "ui/models/table_model.h"

#include <QSortFilterProxyModel>

#include <vector>

namespace tw::ui {

struct Cell {
    QString text;
    /// What it is sorted by, if not by its text.
    QVariant order;
    /// By name, so that it follows the appearance.
    QColor Colors::* color = nullptr;
    /// Its tooltip, as plain text.
    QString help;
    /// A second line, for Table::showDetails.
    QString detail;
    /// Why it is bold, for screen readers. Empty if it is not.
    QString stress;
};

using Cells = std::vector<Cell>;

/// A table that is small enough to be worded all at once.
class CellModel : public TableModel {
public:
    using TableModel::TableModel;

    /// The view keeps its place.
    void setRows(std::vector<Cells> rows);

    /// A new proxy that sorts the rows.
    QSortFilterProxyModel* sorted();

protected:
    int rows() const override { return static_cast<int>(rows_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    std::vector<Cells> rows_;
};

} // namespace tw::ui
