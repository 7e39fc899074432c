#include "ui/common/widgets.h"

#include "ui/common/format.h"

#include <QAccessible>
#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>
#include <QTimer>

namespace tw::ui {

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
        const QString keys = action->shortcut().toString(QKeySequence::NativeText);
        button->setToolTip(action->toolTip() + (keys.isEmpty() ? keys : " (" + keys + ')'));
    };
    follow();
    QObject::connect(action, &QAction::changed, button, follow);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QPushButton* makeCopyButton(const QPlainTextEdit* source, const QString& spoken) {
    QPushButton* button = makeButton("Copy", "copy", "quiet");
    button->setAccessibleName(spoken);
    QObject::connect(button, &QPushButton::clicked, source, [button, source] {
        QGuiApplication::clipboard()->setText(source->toPlainText());
        button->setText("Copied");
        QTimer::singleShot(1500, button, [button] { button->setText("Copy"); });
    });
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
    setAccessibleName(label_->text());
    setVisible(!text.isEmpty());
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

} // namespace tw::ui
