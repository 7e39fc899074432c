#include "ui/common/table.h"

#include "ui/common/theme.h"
#include "ui/models/table_model.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace tw::ui {
namespace {

/// Each cell has its text above. Below, the detail of one column runs on under the cells to its right.
class DetailDelegate : public QStyledItemDelegate {
public:
    DetailDelegate(QTableView* table, int column) : QStyledItemDelegate(table), table_(table), column_(column) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        constexpr int margin = 7;
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, colors().accentWash);
        }
        const QFontMetrics& metrics = option.fontMetrics;
        const auto draw = [&](const QRect& line, int alignment, const QString& text, const QColor& color) {
            painter->setPen(color);
            painter->drawText(line, alignment | Qt::TextSingleLine,
                              metrics.elidedText(text, option.textElideMode, line.width()));
        };
        painter->save();
        painter->setClipRect(option.rect);
        const int alignment = index.data(Qt::TextAlignmentRole).toInt();
        const QVariant color = index.data(Qt::ForegroundRole);
        QRect line(option.rect.left(), option.rect.center().y() - metrics.height(), option.rect.width(),
                   metrics.height());
        draw((alignment & Qt::AlignRight) != 0 ? line.adjusted(0, 0, -margin, 0) : line.adjusted(margin + 1, 0, 0, 0),
             alignment, index.data().toString(), color.isValid() ? color.value<QColor>() : colors().text);

        line.translate(0, metrics.height() + 2);
        line.setLeft(table_->columnViewportPosition(column_) + margin + 1);
        line.setRight(table_->viewport()->width() - margin);
        const QModelIndex owner = index.siblingAtColumn(column_);
        if (const QString badge = owner.data(badgeRole).toString(); !badge.isEmpty()) {
            draw(line, Qt::AlignLeft, badge, colors().accent);
            line.setLeft(std::min(line.left() + metrics.horizontalAdvance(badge + "  "), line.right()));
        }
        draw(line, Qt::AlignLeft, owner.data(detailRole).toString(), colors().muted);
        painter->restore();
    }

private:
    const QTableView* table_;
    int column_;
};

} // namespace

Table::Table(QAbstractItemModel* model) {
    QTableView::setModel(model);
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

void Table::fitColumn(int column, const QString& sample) {
    setColumnWidth(column, fontMetrics().horizontalAdvance(sample) + 18);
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

void Table::keyPressEvent(QKeyEvent* event) {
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
