#pragma once

#include "ui/inspector/code_highlighter.h"

#include <QFrame>

#include <functional>

class QBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tw::ui {

class CodeText;

/// Code with a search field, or a sentence that says why there is none yet.
class CodePane : public QFrame {
public:
    /// `object` names the text for tests.
    CodePane(const char* object, const QString& title);

    /// The remark stands above the code.
    void showCode(const QString& text, Language language, const QString& remark = {});
    /// The remark replaces the one that is showing.
    void mark(int line, int column, const QString& remark);
    void showMessage(const QString& text);
    /// Adds a button to the message.
    void offer(const QString& text, std::function<void()> action);

    CodeText* text() const { return text_; }
    /// Beside the search field.
    void addTool(QWidget* tool);
    void showTools(bool shown);
    /// In place of opening a copy of the pane. Without an action, there is no such button.
    void onEnlarge(std::function<void()> action);

private:
    enum class Search { FromHere, Next, Previous };

    void search(Search direction);
    void setRemark(const QString& remark);
    void openWindow();

    QString title_;
    QWidget* tools_ = nullptr;
    QBoxLayout* toolRow_ = nullptr;
    QLineEdit* field_;
    QLabel* count_;
    QPushButton* enlarge_;
    QLabel* remark_;
    CodeText* text_;
    QWidget* notice_ = nullptr;
    QLabel* message_;
    QPushButton* offer_;
    std::function<void()> action_;
    std::function<void()> enlargement_ = [this] { openWindow(); };
};

/// Shows the widget in a large window of its own, above the origin's. Escape closes and deletes it.
void showAsWindow(QWidget* widget, const QWidget* origin, const QString& title);

} // namespace tw::ui
