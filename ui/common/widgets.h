#pragma once

#include "ui/common/layout.h"
#include "ui/common/table.h"

#include <QFrame>
#include <QLabel>

#include <functional>

class QAction;
class QPlainTextEdit;
class QPushButton;
class QTabWidget;

// The small parts that panels and dialogs share. None of them ever reads its text as HTML.
namespace tw::ui {

/// Picks one of the looks in style.qss.
void setRole(QWidget* widget, const char* role);

/// `object` names a widget for tests, and `spoken` for screen readers.
template <typename Widget>
Widget* named(Widget* widget, const char* object, const QString& spoken = {}) {
    widget->setObjectName(object);
    widget->setAccessibleName(spoken);
    return widget;
}

/// For a widget that does no work while it is hidden, and so must catch up each time that it is shown.
void whenShown(QWidget* widget, std::function<void()> catchUp);

QLabel* makeLabel(const QString& text = {}, const char* role = "");
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
/// In the middle of a place that has nothing else to show.
QLabel* makePlaceholder(const QString& text, int margin);
QLabel* makeHeading(const QString& text = {}, double scale = 1);
void emphasise(QWidget* widget, double scale);
QPushButton* makeButton(const QString& text, const char* object, const char* role = "");
/// A quiet button that stays pressed.
QPushButton* makeToggle(const QString& text, const char* object);
/// Follows the action's text and state.
QPushButton* makeButton(QAction* action, const char* role = "");
QPushButton* makeCopyButton(const QPlainTextEdit* source, const QString& spoken);
/// Gives tabs the flat look of the study's page.
void styleTabs(QTabWidget* tabs, const QString& spoken);
/// Answers a QEvent::ToolTip with plain text, or hides the tooltip if there is none.
void showToolTip(const QEvent* event, const QString& text, QWidget* widget);
/// Read-only and monospaced.
void styleAsCode(QPlainTextEdit* box);
QPlainTextEdit* makeCodeBox(int lines);

/// One line that gives way when space is short.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = "", Qt::TextElideMode mode = Qt::ElideRight);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode mode_;
};

/// An error or a notice in the flow of the page. It is hidden while it has nothing to say.
class MessageBar : public QFrame {
public:
    /// `object` names it for tests.
    explicit MessageBar(const char* object, bool dismissible = true);
    void showProblem(const QString& text) { present(text, true); }
    void showNotice(const QString& text) { present(text, false); }
    /// For a list that could push the rest of the window away. Its tooltip has the lines that are left out.
    void showFirst(qsizetype mostLines, const QString& text, bool isProblem);
    /// Keeps the last few lines that are showing, so that one notice does not wipe out another.
    void append(const QString& text, bool isProblem);
    /// Adds a button to the message that is showing.
    void offer(const QString& text, const std::function<void()>& action);
    QString text() const { return label_->text(); }

private:
    void present(const QString& text, bool isProblem);

    QLabel* label_;
    QPushButton* offer_;
    std::function<void()> action_;
};

} // namespace tw::ui
