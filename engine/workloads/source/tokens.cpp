#include "engine/workloads/source/tokens.h"

#include "engine/base/text.h"

#include <QByteArray>

#include <algorithm>
#include <array>

namespace tw::python {
namespace {

/// It is matched against bytes, so that any beyond ASCII count as letters.
const QRegularExpression& tokenPattern() {
    static const QRegularExpression pattern(
        R"((?<text>'[^']*+'|"[^"]*+")|(?<number>0x[\w\x80-\xff]*+|\.?\d(?:[eE][-+]|[\w\x80-\xff.])*+)|)"
        R"((?<word>[\w\x80-\xff]++)|\*\*|//|<<|>>|[<>=!]=|&&|\|\||[^ \t\r\n])");
    return pattern;
}

Value numberOf(std::string_view token) {
    const QByteArray digits = QByteArray::fromStdString(std::string(token)).replace('_', "");
    bool sound = false;
    const std::int64_t integer = digits.toLongLong(&sound, token.starts_with("0x") ? 16 : 10);
    if (sound) {
        return integer;
    }
    const double real = digits.toDouble(&sound);
    if (!sound) {
        throw ExpressionError(concat("'", token, "' is not a number"));
    }
    return real;
}

} // namespace

Tokens::Tokens(std::string_view text) : rest_(tokenPattern().globalMatch(QString::fromLatin1(text))) {
    advance();
}

void Tokens::advance() {
    match_ = rest_.hasNext() ? rest_.next() : QRegularExpressionMatch();
    next_ = match_.captured().toLatin1().toStdString();
    if (next_ == "'" || next_ == "\"") {
        throw ExpressionError("a quote is not closed");
    }
}

bool Tokens::take(std::string_view token) {
    if (next_ != token) {
        return false;
    }
    advance();
    return true;
}

std::optional<std::string> Tokens::takeName() {
    constexpr std::array keywords = {"and", "or", "not", "in", "if", "else", "for"};
    if (!match_.hasCaptured("word") || std::ranges::count(keywords, next_) > 0) {
        return std::nullopt;
    }
    std::string name = next_;
    advance();
    return name;
}

std::optional<Value> Tokens::takeLiteral() {
    std::optional<Value> value;
    if (match_.hasCaptured("number")) {
        value = numberOf(next_);
    } else if (match_.hasCaptured("text")) {
        value = next_.substr(1, next_.size() - 2);
    } else if (next_ == "True" || next_ == "False") {
        value = truthValue(next_ == "True");
    } else {
        return std::nullopt;
    }
    advance();
    return value;
}

void Tokens::expect(std::string_view token) {
    if (!take(token)) {
        refuse(token.empty() ? "an operator" : concat("'", token, "'"));
    }
}

void Tokens::refuse(std::string_view wanted) const {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> fromC{
        {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=", "=="}}};
    for (const auto& [written, meant] : fromC) {
        if (next_ == written) {
            throw ExpressionError(concat("the syntax is Python's, so write '", meant, "' for '", written, "'"));
        }
    }
    throw ExpressionError(
        concat(next_.empty() ? "it ends" : concat("it has '", next_, "'"), " where ", wanted, " should follow"));
}

} // namespace tw::python
