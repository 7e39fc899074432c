#include "ui/inspector/code_highlighter.h"

#include "ui/common/theme.h"

#include <QRegularExpression>
#include <QTextDocument>

#include <array>

namespace tw::ui {
namespace {

constexpr qsizetype mostColouredLetters = 1000;
constexpr int inComment = 1;

/// One expression for each language. Its groups are the kinds of token, and the first that matches wins.
const QRegularExpression& tokensOf(Language language) {
    static const QString number = R"(|(?<number>(?<![\w.])[$#]?-?\d[\w.]*))";
    static const std::array expressions = {
        QRegularExpression(R"((?<problem>\b(?:fatal )?error\b:?)|(?<name>\bwarning\b:?)|(?<comment>\bnote:))"),
        QRegularExpression(
            R"((?<comment>//.*)|(?<number>"(?:\\.|[^"\\])*"|\b\d[\w.]*)|(?<keyword>^\s*#\s*\w+|\b(?:auto|bool|break|case|)"
            R"(char|class|const|constexpr|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|)"
            R"(namespace|restrict|return|short|signed|size_t|sizeof|static|struct|switch|template|typedef|typename|)"
            R"(u?int\d+_t|union|unsigned|using|void|volatile|while)\b)|(?<name>\b[A-Z][A-Z\d_]+\b))"),
        QRegularExpression(R"((?<comment>#.*)|(?<keyword>\b(?:parallel|for|if|step|prefetch|copy)\b|\bin(?= 0)))"
                           R"(|(?<name>\b[XWAB]\b)|(?<number>\b\d+\b))"),
        QRegularExpression(R"((?<comment>;.*)|(?<name>[%@][\w.$"-]+|^[\w.]+:)|(?<keyword>(?<== )[a-z]+|^\s*[a-z]+\b))" +
                           number),
        QRegularExpression(R"((?<comment>(?:#(?![-\d])|//|;).*|^\s+\.\w+.*)|(?<name>%\w+|^[\w.$@]+:|\b[xwvqsd]\d+\b))"
                           R"(|(?<keyword>^\s+[a-z][\w.]*))" +
                           number),
    };
    return expressions.at(static_cast<std::size_t>(language));
}

QColor colourOf(const QRegularExpressionMatch& token) {
    const std::array<std::pair<const char*, QColor>, 5> kinds = {{{"comment", colors().muted},
                                                                  {"keyword", colors().accent},
                                                                  {"name", colors().teal},
                                                                  {"number", colors().failure},
                                                                  {"problem", colors().failure}}};
    for (const auto& [kind, colour] : kinds) {
        if (token.hasCaptured(QString(kind))) {
            return colour;
        }
    }
    return colors().text;
}

} // namespace

void CodeHighlighter::reset(Language language) {
    language_ = language;
    revealed_.clear();
}

void CodeHighlighter::reveal(int firstLine, int lines) {
    for (int line = firstLine; line < std::min(firstLine + lines, document()->blockCount()); ++line) {
        if (!revealed_.contains(line)) {
            revealed_.insert(line);
            rehighlightBlock(document()->findBlockByNumber(line));
        }
    }
}

void CodeHighlighter::highlightBlock(const QString& text) {
    if (revealed_.contains(currentBlock().blockNumber())) {
        const QString start = text.left(mostColouredLetters);
        for (const QRegularExpressionMatch& token : tokensOf(language_).globalMatch(start)) {
            setFormat(static_cast<int>(token.capturedStart()), static_cast<int>(token.capturedLength()),
                      colourOf(token));
        }
    }
    if (language_ == Language::C) {
        markBlockComments(text); // for every line, since each depends on those before it
    }
}

void CodeHighlighter::markBlockComments(const QString& text) {
    const bool continued = previousBlockState() == inComment;
    setCurrentBlockState(0);
    qsizetype start = continued ? 0 : text.indexOf("/*");
    for (qsizetype opening = continued ? 0 : 2; start >= 0; opening = 2) {
        const qsizetype close = text.indexOf("*/", start + opening);
        const qsizetype end = close < 0 ? text.size() : close + 2;
        setFormat(static_cast<int>(start), static_cast<int>(end - start), colors().muted);
        setCurrentBlockState(close < 0 ? inComment : 0);
        start = text.indexOf("/*", end);
    }
}

} // namespace tw::ui
