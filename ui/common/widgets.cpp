#include "ui/common/widgets.h"

#include "ui/common/format.h"

#include <QAccessible>
#include <QAction>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHelpEvent>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>
#include <QTimer>
#include <QToolTip>

namespace tw::ui {
namespace {

struct ShowWatcher : QObject {
    ShowWatcher(QWidget* widget, std::function<void()> action) : QObject(widget), action(std::move(action)) {}

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Show) {
            action();
        }
        return false;
    }

    std::function<void()> action;
};

} // namespace

void whenShown(QWidget* widget, std::function<void()> catchUp) {
    widget->installEventFilter(new ShowWatcher(widget, std::move(catchUp)));
}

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

QLabel* makePlaceholder(const QString& text, int margin) {
    QLabel* label = makeParagraph(text, "muted");
    label->setAlignment(Qt::AlignCenter);
    label->setContentsMargins(margin, 0, margin, 20);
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

QPushButton* makeToggle(const QString& text, const char* object) {
    QPushButton* toggle = makeButton(text, object, "quiet");
    toggle->setCheckable(true);
    return toggle;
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

void showToolTip(const QEvent* event, const QString& text, QWidget* widget) {
    QToolTip::showText(static_cast<const QHelpEvent*>(event)->globalPos(), plainToolTip(text), widget);
}

void styleAsCode(QPlainTextEdit* box) {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(box->font().pointSizeF() * 0.95);
    box->setFont(font);
    box->setReadOnly(true);
    box->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    box->setTabChangesFocus(true);
}

QPlainTextEdit* makeCodeBox(int lines) {
    auto* box = new QPlainTextEdit;
    styleAsCode(box);
    box->setFixedHeight(box->fontMetrics().lineSpacing() * lines + 14);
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

MessageBar::MessageBar(const char* object, bool dismissible)
    : label_(makeParagraph()), offer_(makeButton({}, "offer", "quiet")) {
    setObjectName(object);
    setLayout(hbox({{label_, 1}, offer_}, usualSpacing, {12, 7, 8, 7}));
    connect(offer_, &QPushButton::clicked, this, [this] {
        const std::function<void()> action = action_;
        action();
    });
    if (dismissible) {
        QPushButton* dismiss = makeButton("Dismiss", "dismiss", "quiet");
        layout()->addWidget(dismiss);
        connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    }
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void MessageBar::showFirst(qsizetype mostLines, const QString& text, bool isProblem) {
    QStringList lines = text.split('\n');
    if (lines.size() > mostLines) {
        const QString rest = countText(lines.size() - mostLines + 1, "more line");
        lines = lines.first(mostLines - 1) << "And " + rest + "; point here to read all.";
    }
    present(lines.join('\n'), isProblem);
    setToolTip(plainToolTip(text));
}

void MessageBar::append(const QString& text, bool isProblem) {
    constexpr qsizetype mostLines = 3;
    QStringList lines = isHidden() ? QStringList() : label_->text().split('\n');
    lines.removeAll(text);
    isProblem = isProblem || (!lines.isEmpty() && property("role").toString() == "problem");
    lines << text;
    present(lines.last(std::min(lines.size(), mostLines)).join('\n'), isProblem);
}

void MessageBar::offer(const QString& text, const std::function<void()>& action) {
    action_ = action;
    offer_->setText(text);
    offer_->show();
}

void MessageBar::present(const QString& text, bool isProblem) {
    label_->setText(text);
    offer_->hide();
    setToolTip({});
    setRole(this, isProblem ? "problem" : "notice");
    setAccessibleName(label_->text());
    setVisible(!text.isEmpty());
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

} // namespace tw::ui
