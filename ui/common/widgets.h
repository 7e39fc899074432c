#pragma once

#include "ui/common/layout.h"
#include "ui/common/message_bar.h"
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

/// The visible controls within the pane at which Tab stops, in its order.
QList<QWidget*> tabStopsIn(QWidget* pane);
/// Focuses what the pane is about: its focus proxy, else its table or text, its chosen button or its first control.
/// Returns false if it has none.
bool focusInto(QWidget* pane);

QLabel* makeLabel(const QString& text = {}, const char* role = "");
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
/// In the middle of a place that has nothing else to show.
QLabel* makePlaceholder(const QString& text, int margin);
QLabel* makeHeading(const QString& text = {}, double scale = 1);
void emphasise(QWidget* widget, double scale);
/// Enter presses it, as Space does.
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

} // namespace tw::ui
