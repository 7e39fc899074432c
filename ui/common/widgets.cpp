#include "ui/common/widgets.h"

#include "ui/common/theme.h"
#include "ui/models/table_model.h"

#include <QAccessible>
#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTabBar>
#include <QTabWidget>

namespace tw::ui {
namespace {

class DetailDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, colors().accentWash);
        }
        const QFontMetrics& metrics = option.fontMetrics;
        QRect line(option.rect.left() + 8, option.rect.center().y() - metrics.height(), option.rect.width() - 8,
                   metrics.height());
        painter->save();
        for (const int role : {int{Qt::DisplayRole}, detailRole}) {
            painter->setPen(role == Qt::DisplayRole ? colors().text : colors().muted);
            painter->drawText(line, Qt::TextSingleLine,
                              metrics.elidedText(index.data(role).toString(), option.textElideMode, line.width()));
            line.translate(0, metrics.height() + 2);
        }
        painter->restore();
    }
};

} // namespace

void setRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() != role) {
        widget->setProperty("role", role);
        if (widget->testAttribute(Qt::WA_WState_Polished)) {
            widget->style()->unpolish(widget);
            widget->style()->polish(widget);
            widget->update();
        }
    }
}

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setRole(label, role);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long word, such as a path, must not widen the window.
    label->setMinimumWidth(1);
    return label;
}

void emphasise(QWidget* widget, double scale) {
    QFont font = widget->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    widget->setFont(font);
}

QLabel* makeHeading(const QString& text, double scale) {
    QLabel* label = makeLabel(text);
    emphasise(label, scale);
    return label;
}

QPushButton* makeButton(const QString& text, const char* object, const char* role) {
    auto* button = new QPushButton(text);
    button->setObjectName(object);
    button->setAutoDefault(false);
    setRole(button, role);
    return button;
}

QPushButton* makeButton(QAction* action, const char* role) {
    QPushButton* button = makeButton({}, qPrintable(action->objectName()), role);
    const auto follow = [button, action] {
        button->setText(action->iconText());
        button->setEnabled(action->isEnabled());
        button->setToolTip(action->toolTip());
    };
    follow();
    QObject::connect(action, &QAction::changed, button, follow);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QPushButton* makeCopyButton(const QPlainTextEdit* source, const QString& spoken) {
    QPushButton* button = makeButton("Copy", "copy", "quiet");
    button->setAccessibleName(spoken);
    QObject::connect(button, &QPushButton::clicked, source,
                     [source] { QGuiApplication::clipboard()->setText(source->toPlainText()); });
    return button;
}

void styleTabs(QTabWidget* tabs, const QString& spoken) {
    tabs->setAccessibleName(spoken);
    tabs->setDocumentMode(true);
    setRole(tabs, "sheet");
    tabs->tabBar()->setAccessibleName(spoken);
    tabs->tabBar()->setDrawBase(false);
    tabs->tabBar()->setExpanding(false);
    setRole(tabs->tabBar(), "sheet");
}

QPlainTextEdit* makeCodeBox(int lines) {
    auto* box = new QPlainTextEdit;
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(box->font().pointSizeF() * 0.95);
    box->setFont(font);
    box->setReadOnly(true);
    box->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    box->setTabChangesFocus(true);
    box->setFixedHeight(QFontMetrics(font).lineSpacing() * lines + 14);
    return box;
}

ElidedLabel::ElidedLabel(const char* role, Qt::TextElideMode mode) : mode_(mode) {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setRole(this, role);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), mode_, contentsRect().width()));
}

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
    setItemDelegateForColumn(column, new DetailDelegate(this));
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 2 + 14);
    horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
}

void Table::fitColumn(int column, const QString& sample) {
    setColumnWidth(column, fontMetrics().horizontalAdvance(sample) + 18);
}

void Table::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model()->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(colors().muted);
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, emptyText_);
    }
}

MessageBar::MessageBar(bool dismissible) : label_(makeParagraph()), offer_(makeButton({}, "offer", "quiet")) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 7, 8, 7);
    layout->addWidget(label_, 1);
    layout->addWidget(offer_);
    connect(offer_, &QPushButton::clicked, this, [this] {
        const std::function<void()> action = action_;
        action();
    });
    if (dismissible) {
        QPushButton* dismiss = makeButton("Dismiss", "dismiss", "quiet");
        layout->addWidget(dismiss);
        connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    }
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void MessageBar::showProblem(const QString& text) {
    present(text, "problem");
}

void MessageBar::showNotice(const QString& text) {
    present(text, "notice");
}

void MessageBar::append(const QString& text, bool isProblem) {
    constexpr qsizetype mostLines = 3;
    QStringList lines = isHidden() ? QStringList() : label_->text().split('\n');
    lines.removeAll(text);
    isProblem = isProblem || (!lines.isEmpty() && property("role").toString() == "problem");
    lines << text;
    present(lines.last(std::min(lines.size(), mostLines)).join('\n'), isProblem ? "problem" : "notice");
}

void MessageBar::offer(const QString& text, const std::function<void()>& action) {
    action_ = action;
    offer_->setText(text);
    offer_->show();
}

void MessageBar::present(const QString& text, const char* role) {
    label_->setText(text);
    offer_->hide();
    setRole(this, role);
    setAccessibleName(text);
    setVisible(!text.isEmpty());
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

} // namespace tw::ui
