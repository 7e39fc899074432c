#pragma once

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
Widget* named(Widget* widget, const char* object, const QString& spoken) {
    widget->setObjectName(object);
    widget->setAccessibleName(spoken);
    return widget;
}

QLabel* makeLabel(const QString& text = {}, const char* role = "");
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
QLabel* makeHeading(const QString& text = {}, double scale = 1);
void emphasise(QWidget* widget, double scale);
QPushButton* makeButton(const QString& text, const char* object, const char* role = "");
/// Follows the action's text and state.
QPushButton* makeButton(QAction* action, const char* role = "");
QPushButton* makeCopyButton(const QPlainTextEdit* source, const QString& spoken);
/// Gives tabs the flat look of the study's page.
void styleTabs(QTabWidget* tabs, const QString& spoken);
/// Read-only and monospaced.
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
    explicit MessageBar(bool dismissible = true);
    void showProblem(const QString& text);
    void showNotice(const QString& text);
    /// Keeps the last few lines that are showing, so that one notice does not wipe out another.
    void append(const QString& text, bool isProblem);
    /// Adds a button to the message that is showing.
    void offer(const QString& text, const std::function<void()>& action);
    QString text() const { return label_->text(); }

private:
    void present(const QString& text, const char* role);

    QLabel* label_;
    QPushButton* offer_;
    std::function<void()> action_;
};

} // namespace tw::ui
