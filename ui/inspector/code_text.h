#pragma once

#include "ui/inspector/code_highlighter.h"

#include <QPlainTextEdit>

namespace tw::ui {

/// Read-only code with colours, line numbers and one marked line.
class CodeText : public QPlainTextEdit {
    Q_OBJECT

public:
    CodeText();

    void setCode(const QString& text, Language language);
    Language language() const { return language_; }

    /// Marks a line and scrolls to it. Lines and columns count from 1; zero for none.
    void mark(int line, int column);
    int markedLine() const { return markedLine_; }

    int currentLine() const { return textCursor().blockNumber() + 1; }
    /// Puts the cursor there.
    void goTo(int line);
    /// Brings the line near the top, and leaves the cursor alone.
    void scrollTo(int line);

    /// Tints the lines that belong to something selected elsewhere.
    void setRelated(const QList<int>& lines);
    const QList<int>& related() const { return related_; }
    /// Draws a bar in the margin of these lines, which are ascending.
    void setBand(const QList<int>& lines);

signals:
    void searchRequested();

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void showMark();
    void revealVisible();
    void placeGutter();
    void paintGutter();

    CodeHighlighter* highlighter_;
    QWidget* gutter_;
    Language language_ = Language::Log;
    int markedLine_ = 0;
    QList<int> related_;
    QList<int> band_;
};

} // namespace tw::ui
