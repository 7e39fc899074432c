#include "ui/common/table.h"

#include "ui/common/theme.h"
#include "ui/models/table_model.h"

#include <QCache>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QStaticText>
#include <QStyledItemDelegate>

namespace tw::ui {
namespace {

/// Draws a cell's text itself and keeps its layout. The style lays each text out three times at every repaint, which
/// was half of what a live run cost the window.
class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        for (const int role : {Qt::DecorationRole, Qt::CheckStateRole, Qt::FontRole, Qt::BackgroundRole}) {
            if (index.data(role).isValid()) {
                QStyledItemDelegate::paint(painter, option, index);
                return;
            }
        }
        drawCell(painter, option, index, option.rect);
    }

protected:
    static constexpr int margin = 7;

    void drawCell(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index, QRect line) const {
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, colors().accentWash);
        }
        // Marks the column that Space sorts by.
        if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_Selected) &&
            option.widget->property("sortingEnabled").toBool() &&
            option.widget->window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
            painter->fillRect(option.rect.adjusted(0, option.rect.height() - 2, 0, 0), colors().accent);
        }
        const bool right = (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0;
        const QVariant color = index.data(Qt::ForegroundRole);
        painter->setPen(color.isValid() ? color.value<QBrush>().color() : colors().text);
        drawLine(painter, option, line.adjusted(right ? 0 : margin, 0, -margin, 0), index.data().toString(), right,
                 index.data(boldRole).toBool());
    }

    void drawLine(QPainter* painter, const QStyleOptionViewItem& option, QRect line, const QString& text,
                  bool right = false, bool bold = false) const {
        QFont font = option.font;
        if (bold) {
            font.setBold(true);
        }
        const std::pair key(text, 2 * line.width() + (bold ? 1 : 0));
        QStaticText laidOut;
        if (const QStaticText* known = layouts_.object(key)) {
            laidOut = *known;
        } else {
            laidOut.setTextFormat(Qt::PlainText);
            laidOut.setText(
                QFontMetrics(font).elidedText(QString(text).replace('\n', ' '), option.textElideMode, line.width()));
            laidOut.prepare({}, font);
            layouts_.insert(key, new QStaticText(laidOut));
        }
        painter->setFont(font);
        painter->drawStaticText(right ? line.right() + 1 - qRound(laidOut.size().width()) : line.left(),
                                line.top() + (line.height() - option.fontMetrics.height()) / 2, laidOut);
    }

private:
    mutable QCache<std::pair<QString, int>, QStaticText> layouts_{1000};
};

/// Each cell has its text above. Below, the detail of one column runs on under the cells to its right.
class DetailDelegate : public CellDelegate {
public:
    DetailDelegate(QTableView* table, int column) : CellDelegate(table), table_(table), column_(column) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const int height = option.fontMetrics.height();
        QRect line(option.rect.left(), option.rect.center().y() - height, option.rect.width(), height);
        painter->save();
        painter->setClipRect(option.rect);
        drawCell(painter, option, index, line);

        line.translate(0, height + 2);
        line.setLeft(table_->columnViewportPosition(column_) + margin);
        line.setRight(table_->viewport()->width() - margin);
        const QModelIndex owner = index.siblingAtColumn(column_);
        if (const QString badge = owner.data(badgeRole).toString(); !badge.isEmpty()) {
            painter->setPen(colors().accent);
            drawLine(painter, option, line, badge);
            line.setLeft(std::min(line.left() + option.fontMetrics.horizontalAdvance(badge + "  "), line.right()));
        }
        painter->setPen(colors().muted);
        drawLine(painter, option, line, owner.data(detailRole).toString());
        painter->restore();
    }

private:
    const QTableView* table_;
    int column_;
};

} // namespace

Table::Table(QAbstractItemModel* model) {
    QTableView::setModel(model);
    setItemDelegate(new CellDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setEditTriggers(NoEditTriggers);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
    horizontalHeader()->setHighlightSections(false);
}

void Table::setEmptyText(const QString& text) {
    if (text != emptyText_) {
        emptyText_ = text;
        viewport()->update();
    }
}

void Table::showDetails(int column) {
    setItemDelegate(new DetailDelegate(this, column));
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 2 + 14);
    horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
}

void Table::fitColumns(const QStringList& samples) {
    for (int column = 0; column < samples.size(); ++column) {
        samples[column].isEmpty() ? horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch)
                                  : setColumnWidth(column, fontMetrics().horizontalAdvance(samples[column]) + 18);
    }
}

void Table::sortFirstBy(int column, Qt::SortOrder order) {
    horizontalHeader()->setSortIndicator(column, order);
    setSortingEnabled(true);
}

void Table::offerActions(const QList<QAction*>& actions) {
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QWidget::customContextMenuRequested, this, [this, actions](QPoint position) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addActions(actions);
        menu->popup(viewport()->mapToGlobal(position));
    });
}

void Table::keyboardSearch(const QString& search) {
    constexpr int mostSearched = 10'000;
    if (model()->rowCount() <= mostSearched) {
        QTableView::keyboardSearch(search);
    }
}

void Table::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        window()->setAttribute(Qt::WA_KeyboardFocusChange);
    }
    // The focus makes the first row current without selecting it, and an arrow would pass it over.
    if ((event->key() == Qt::Key_Down || event->key() == Qt::Key_Up) && currentIndex().isValid() &&
        !selectionModel()->hasSelection()) {
        selectRow(currentIndex().row());
        return;
    }
    if (event->key() == Qt::Key_Space && isSortingEnabled() && selectionModel()->isSelected(currentIndex())) {
        const bool reverses = horizontalHeader()->sortIndicatorSection() == currentIndex().column() &&
                              horizontalHeader()->sortIndicatorOrder() == Qt::AscendingOrder;
        sortByColumn(currentIndex().column(), reverses ? Qt::DescendingOrder : Qt::AscendingOrder);
        return;
    }
    if (!event->matches(QKeySequence::Copy) || !currentIndex().isValid()) {
        QTableView::keyPressEvent(event);
        return;
    }
    QStringList cells;
    for (int column = 0; column < model()->columnCount(); ++column) {
        if (!isColumnHidden(column)) {
            cells << currentIndex().siblingAtColumn(column).data().toString();
        }
    }
    QGuiApplication::clipboard()->setText(cells.join('\t'));
}

void Table::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model()->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(colors().muted);
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
    }
}

} // namespace tw::ui
