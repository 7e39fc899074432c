#include "engine/base/qt/toml_text.h"

#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"

#include <QRegularExpression>

namespace tw {
namespace {

const QRegularExpression& textOrComment() {
    static const QRegularExpression pattern(
        R"re("""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|'''(?:[^']++|'(?!''))*+'{0,5}|)re"
        R"re("(?:[^"\\\n]++|\\.)*+"?|'[^'\n]*+'?|#.*)re");
    return pattern;
}

std::size_t lineAt(const QString& text, qsizetype position) {
    return 1 + static_cast<std::size_t>(text.first(position).count('\n'));
}

/// toml++ bounds the nesting of values, but recurses once for each part of a key.
bool hasOverlongKey(QString text) {
    static const QRegularExpression longKey(R"((?:\.[^.=,\n]*+){8})");
    return text.replace(textOrComment(), "x").contains(longKey);
}

/// In "src\blur.c", \b is a backspace. Only what looks like a path is meant: a command may well hold a \n.
std::optional<TomlFlaw> garbledPathIn(const QString& text) {
    static const QRegularExpression path(
        R"re(^"(?:[-/]\w+=?)?(?:[A-Za-z]:)?[\w .{}/+-]*(?:\\(?![\\"]|u[[:xdigit:]]{4})[\w .{}+-]+)+"$)re");
    static const QRegularExpression tellTale(R"(^"(?:[-/][IL])?(?:[A-Za-z]:|\.\.?)\\|\\[^nt]|\\\w+\.\w+"$)");
    for (const QRegularExpressionMatch& match : textOrComment().globalMatch(text)) {
        if (const QString quoted = match.captured(); quoted.contains(path) && quoted.contains(tellTale)) {
            return TomlFlaw{lineAt(text, match.capturedStart()),
                            concat("in ", quoted.left(200).toStdString(),
                                   ", a backslash starts an escape; write paths with / or in single quotes.")};
        }
    }
    return std::nullopt;
}

} // namespace

TomlText decodeToml(const QByteArray& bytes) {
    QStringDecoder decoder = decoderFor(bytes, QStringConverter::Flag::Stateless);
    const QString text = decoder(bytes);
    // A character that the file's end cut short is an error, but no null.
    if (const qsizetype flaw = text.indexOf(QChar::Null); flaw >= 0 || decoder.hasError()) {
        return {{}, TomlFlaw{lineAt(text, flaw >= 0 ? flaw : text.size()), concat(notTextAdvice, ".")}};
    }
    if (hasOverlongKey(text)) {
        return {{}, TomlFlaw{0, "a key has more than 8 parts, or a text lacks its quotes; the file must be TOML."}};
    }
    return {text.toStdString(), garbledPathIn(text)};
}

} // namespace tw
