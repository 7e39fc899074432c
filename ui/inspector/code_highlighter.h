#pragma once

#include <QSyntaxHighlighter>

namespace tw::ui {

enum class Language { Log, C, Loops, Ir, Assembly };

/// Colours only the lines that it is asked to reveal, since a listing may have tens of thousands.
class CodeHighlighter : public QSyntaxHighlighter {
public:
    explicit CodeHighlighter(QTextDocument* document) : QSyntaxHighlighter(document) {}

    /// Call it before the text is replaced.
    void reset(Language language);
    void reveal(int firstLine, int lines);
    /// For new colours.
    void forget() { revealed_.clear(); }

protected:
    void highlightBlock(const QString& text) override;

private:
    void markBlockComments(const QString& text);

    Language language_ = Language::Log;
    QSet<int> revealed_;
};

} // namespace tw::ui
