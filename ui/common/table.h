#pragma once

#include <QTableView>

namespace tw::ui {

/// A table of whole rows, which says why it is empty.
class Table : public QTableView {
public:
    explicit Table(QAbstractItemModel* model);
    void setEmptyText(const QString& text);
    /// Makes this the wide column, with each cell's detailRole under its text.
    void showDetails(int column);
    /// Sizes by samples, since measuring the contents would read every row.
    /// A column without a sample takes the room that is left.
    void fitColumns(const QStringList& samples);
    /// Space then sorts by the column of the current cell, as a click on its header does.
    void sortFirstBy(int column, Qt::SortOrder order);
    /// As a context menu.
    void offerActions(const QList<QAction*>& actions);
    /// Does nothing in a long table, where it would read every row.
    void keyboardSearch(const QString& search) override;

protected:
    /// Copy takes the whole row.
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QString emptyText_;
};

} // namespace tw::ui
