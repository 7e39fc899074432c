#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace tw::ui {

/// An error or a notice, as plain text. It is hidden while it has nothing to say, and More shows what does not fit.
/// Reserve its room, or place it under something that stretches, so that no control moves when it appears.
class MessageBar : public QFrame {
public:
    /// `object` names it for tests.
    explicit MessageBar(const char* object, bool dismissible = true);

    /// It then always takes the height of so many lines, even while hidden, and never asks for more width.
    void reserve(int lines);

    void showProblem(const QString& text) { showFirst(usualLines, text, true); }
    void showNotice(const QString& text) { showFirst(usualLines, text, false); }
    void showFirst(qsizetype mostLines, const QString& text, bool isProblem);
    /// Puts it before what is showing, so that one notice does not wipe out another.
    void append(const QString& text, bool isProblem);
    /// Adds a button to the message that is showing.
    void offer(const QString& text, const std::function<void()>& action);
    QString text() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    static constexpr int usualLines = 6;

    void offerMore();
    void showAll();

    QLabel* label_;
    QPushButton* more_;
    QPushButton* offer_;
    QPushButton* dismiss_;
    std::function<void()> action_;
    int reservedLines_ = 0;
};

} // namespace tw::ui
