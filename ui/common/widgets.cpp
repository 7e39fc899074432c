#include "ui/common/widgets.h"

#include "ui/common/format.h"

#include <QAction>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>
#include <QTimer>
#include <QToolTip>

#include <algorithm>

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

/// Qt's own button takes Enter only by becoming its dialog's default.
struct EnterButton : QPushButton {
    using QPushButton::QPushButton;

    void keyPressEvent(QKeyEvent* event) override {
        event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ? click() : QPushButton::keyPressEvent(event);
    }
};

} // namespace

QList<QWidget*> tabStopsIn(QWidget* pane) {
    QList<QWidget*> stops;
    const QWidget* top = pane->window();
    for (QWidget* next = top->nextInFocusChain(); next != top; next = next->nextInFocusChain()) {
        if (pane->isAncestorOf(next) && next->isVisible() && next->isEnabled() && next->focusProxy() == nullptr &&
            (next->focusPolicy() & Qt::TabFocus) != 0) {
            stops << next;
        }
    }
    return stops;
}

bool focusInto(QWidget* pane) {
    const QList<QWidget*> stops = tabStopsIn(pane);
    auto chosen = std::ranges::find(stops, pane->focusProxy());
    if (chosen == stops.end()) {
        chosen = std::ranges::find_if(stops, [](const QWidget* stop) { return stop->inherits("QAbstractScrollArea"); });
    }
    if (chosen == stops.end()) {
        chosen = std::ranges::find_if(stops, [](const QWidget* stop) { return stop->property("checked").toBool(); });
    }
    if (!stops.isEmpty()) {
        (chosen == stops.end() ? stops.front() : *chosen)->setFocus(Qt::ShortcutFocusReason);
    }
    return !stops.isEmpty();
}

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
    auto* button = new EnterButton(text);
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

} // namespace tw::ui
