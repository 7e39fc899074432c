#pragma once

#include <QAbstractTableModel>

namespace tw::ui {

/// A second line for a cell, which Table::showDetails draws under the first.
inline constexpr int detailRole = Qt::UserRole;
/// A few words that stand out at the start of that line.
inline constexpr int badgeRole = Qt::UserRole + 20;
/// True for a text that stands out. Unlike Qt::FontRole, it leaves the cell to be drawn the quick way.
inline constexpr int boldRole = Qt::UserRole + 21;

/// A flat table. A subclass gives rows and cells.
class TableModel : public QAbstractTableModel {
public:
    struct Column {
        QString title;
        bool numeric = false;
        QString help = {};
    };

    TableModel(QList<Column> columns, QObject* parent) : QAbstractTableModel(parent), columns_(std::move(columns)) {}

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rows(); }

    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(columns_.size());
    }

    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override {
        if (!index.isValid()) {
            return {};
        }
        return role == Qt::TextAlignmentRole ? alignment(index.column()) : cell(index.row(), index.column(), role);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columns_.size()) {
            return {};
        }
        switch (role) {
        case Qt::DisplayRole:
            return columns_[section].title;
        case Qt::ToolTipRole:
            return columns_[section].help;
        case Qt::TextAlignmentRole:
            return alignment(section);
        default:
            return {};
        }
    }

    void setTitle(int column, const QString& title) {
        columns_[column].title = title;
        emit headerDataChanged(Qt::Horizontal, column, column);
    }

protected:
    virtual int rows() const = 0;
    virtual QVariant cell(int row, int column, int role) const = 0;
    QList<Column>& columns() { return columns_; }

private:
    QVariant alignment(int column) const {
        return ((columns_[column].numeric ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
    }

    QList<Column> columns_;
};

} // namespace tw::ui
