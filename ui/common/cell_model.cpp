#include "ui/common/cell_model.h"

#include "ui/common/format.h"

#include <QFont>

namespace tw::ui {
namespace {

constexpr int orderRole = detailRole + 1;

} // namespace

void CellModel::setRows(std::vector<Cells> rows) {
    const int before = rowCount(), after = static_cast<int>(rows.size());
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        rows_.insert(rows_.end(), rows.begin() + before, rows.end());
        endInsertRows();
    } else if (after < before) {
        beginRemoveRows({}, after, before - 1);
        rows_.resize(rows.size());
        endRemoveRows();
    }
    rows_ = std::move(rows);
    if (after > 0) {
        emit dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
    }
}

QSortFilterProxyModel* CellModel::sorted() {
    auto* proxy = new QSortFilterProxyModel(this);
    proxy->setSourceModel(this);
    proxy->setSortRole(orderRole);
    return proxy;
}

QVariant CellModel::cell(int row, int column, int role) const {
    const Cell& cell = rows_[row][column];
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case orderRole:
        return cell.order.isValid() ? cell.order : cell.text;
    case Qt::ForegroundRole:
        return cell.color != nullptr ? colors().*cell.color : QVariant();
    case Qt::ToolTipRole:
        return plainToolTip(cell.help.isEmpty() ? cell.text : cell.help);
    case detailRole:
        return cell.detail;
    case Qt::AccessibleDescriptionRole:
        return cell.stress.isEmpty() ? cell.detail : cell.stress;
    case Qt::FontRole: {
        QFont bold;
        bold.setWeight(QFont::DemiBold);
        return cell.stress.isEmpty() ? QVariant() : bold;
    }
    default:
        return {};
    }
}

} // namespace tw::ui
